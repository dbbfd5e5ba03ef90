import { render } from "preact";
import { App } from "./app";
import { SourceContext } from "./hooks";
import { go, sessionAddress } from "./route";
import { escapeAllText } from "./safe";
import { live } from "./sources/live";
import { packed } from "./sources/packed";
import { restoreTheme } from "./theme";

const report = document.getElementById("report")?.textContent;
const source = report ? packed(JSON.parse(report)) : live;
if (source.opening && location.hash === "") go(sessionAddress(source.opening), "pass");

restoreTheme();
escapeAllText();
render(
  <SourceContext.Provider value={source}>
    <App />
  </SourceContext.Provider>,
  document.getElementById("app") ?? document.body,
);
