import { render } from "preact";
import { App } from "./app";
import { SourceContext } from "./hooks";
import { go, sessionAddress } from "./route";
import { escapeAllText } from "./safe";
import { live } from "./sources/live";
import { packed } from "./sources/packed";

const report = document.getElementById("report")?.textContent;
const source = report ? packed(JSON.parse(report)) : live;
if (source.opening && location.hash === "") go(sessionAddress(source.opening), "pass");

escapeAllText();
render(
  <SourceContext.Provider value={source}>
    <App />
  </SourceContext.Provider>,
  document.getElementById("app") ?? document.body,
);
