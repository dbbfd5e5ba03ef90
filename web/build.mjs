// Builds the page's script and style sheet into the Go package that embeds them.

import { readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

const TARGET = "../internal/show/page/bundle";
const GENERATED = "/* Code generated from web/ by npm run build. DO NOT EDIT. */\n";

/** Each copy of the page carries these libraries' code, and so their licences. */
const notices = await Promise.all(
  ["preact", "marked"].map(async (name) => `${name}\n\n${(await readFile(`node_modules/${name}/LICENSE`, "utf8")).trim()}`),
);

const licences = notices.join("\n\n").replaceAll("\r", "");
await writeFile(`${TARGET}/LICENSES.txt`, `${licences}\n`);

const { outputFiles } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/style/index.css", out: "app" },
  ],
  outdir: "bundle",
  bundle: true,
  minify: true,
  write: false,
  format: "esm",
  target: ["chrome123", "firefox128", "safari17.5"],
  footer: { js: `/*!\n${licences.replaceAll("*/", "* /")}\n*/` },
});

for (const file of outputFiles) {
  // The script is written into a page, where these would be taken for markup. They occur only in strings and patterns.
  const text = file.text.replace(/<(?=!--|\/?script|img)/gi, "\\x3C").replaceAll("\r", "");
  await writeFile(`${TARGET}/${basename(file.path)}`, GENERATED + text);
}
