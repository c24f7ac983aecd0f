// Builds the same small site three ways, each into dist/<name>.
import { writeFileSync } from "node:fs";
import vue from "@vitejs/plugin-vue";
import { build } from "vite";
import webpack from "webpack";

const shell = (script) => `<!doctype html><title>App</title><div id="app"></div><script ${script}></script>`;

for (const [name, entry] of [["react", "main.jsx"], ["vue", "main.js"]]) {
  writeFileSync(`${name}/index.html`, shell(`type="module" src="/${entry}"`));
  await build({ root: name, plugins: [vue()], logLevel: "error", build: { outDir: `../dist/vite-${name}` } });
}

const configuration = {
  mode: "production",
  entry: "./react/main.jsx",
  output: { path: `${process.cwd()}/dist/webpack-react`, filename: "js/main.js", chunkFilename: "js/[id].[contenthash:8].js" },
  module: { rules: [{ test: /\.jsx$/, loader: "esbuild-loader", options: { jsx: "automatic" } }] },
};
await new Promise((resolve, reject) => webpack(configuration, (error) => (error ? reject(error) : resolve())));
writeFileSync("dist/webpack-react/index.html", shell('defer src="/js/main.js"'));
