// Builds one wasm module into build/wasm/NAME: its glue, and packed.js, which holds it packed, in base64.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzip, packTightly } from "./pack.js";
import { trim } from "./trim.js";

const FEATURES = [
  "bulk-memory",
  "nontrapping-float-to-int",
  "sign-ext",
  "reference-types",
  "multivalue",
  "mutable-globals",
];

/** Like names have like code, which packs better side by side. Alignments are only hints, and pack better all alike. */
const FOR_SIZE = ["-Oz", "--reorder-functions-by-name", "--dealign"];
/** These come first for the timeline, whose budget is the tightest. They take minutes on a larger module. */
const SQUEEZE = ["--flatten", "--rereloop", "--low-memory-unused", "-Oz"];
/** In the workbench these may inline small functions, which costs 23 KB and takes about a fifth off a heavy redraw. */
const RUN_ON_EACH_KEY = ["token-bucket-core", "token-bucket-jobs"];

const name = process.argv[2] ?? "";
const forSpeed = name === "engine";
const passes = forSpeed ? ["-O3", "--enable-simd"] : [...(name === "timeline" ? SQUEEZE : []), ...FOR_SIZE];
// With SIMD, logs are searched and keys compared sixteen bytes at a time.
const env = forSpeed
  ? { ...process.env, RUSTFLAGS: `${process.env.RUSTFLAGS ?? ""} -C target-feature=+simd128` }
  : process.env;
const folder = resolve("build/wasm", name);

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  // Standard output is kept clear for `npm pack --json`, which runs this build.
  execFileSync(program, args, { stdio: ["ignore", 2, 2], env });
}

function compileWhole() {
  run("wasm-pack", [
    ...["--quiet", "build", `widget/${name}`, "--mode", "no-install", "--target", "web", "--no-pack", "--no-opt"],
    ...["--out-dir", folder, "--out-name", "module"],
    ...(forSpeed ? ["--release"] : ["--profile", "small"]),
    ...["--", "--locked", ...(name === "timeline" ? ["--features", "compact"] : [])],
  ]);
}

/** wasm-pack's steps, with a split between them. Gives the file of the part that is split off. */
function compileInTwo() {
  const [target, parts] = ["wasm32-unknown-unknown", `${folder}/parts`];
  run("cargo", [
    ...["rustc", "--quiet", "--locked", "-p", `token-bucket-${name}`, "--profile", "small"],
    ...RUN_ON_EACH_KEY.flatMap((crate) => ["--config", `profile.small.package.${crate}.opt-level="s"`]),
    ...["--target", target, "--target-dir", "target", "--", "-Clink-arg=--emit-relocs"],
  ]);
  rmSync(parts, { recursive: true, force: true });
  run("wasm-split-cli", [`target/${target}/small/token_bucket_${name}.wasm`, parts]);
  run("wasm-bindgen", [
    ...[`${parts}/main.wasm`, "--target", "web", "--keep-lld-exports", "--no-demangle"],
    ...["--out-dir", folder, "--out-name", "module"],
  ]);
  return `${parts}/${readdirSync(parts).find((file) => file.includes("doors"))}`;
}

/**
 * @param {string} input
 * @param {string} output
 */
function optimised(input, output) {
  run("wasm-opt", [
    ...[input, "-o", `${folder}/${output}`, ...passes],
    ...["--strip-debug", "--strip-producers", ...FEATURES.map((feature) => `--enable-${feature}`)],
  ]);
  return readFileSync(`${folder}/${output}`);
}

/**
 * @param {string} file
 * @param {Uint8Array} bytes
 */
function writePacked(file, bytes) {
  writeFileSync(`${folder}/${file}.d.ts`, "declare const packed: string;\nexport default packed;\n");
  writeFileSync(`${folder}/${file}.js`, `export default "${Buffer.from(bytes).toString("base64")}";\n`);
}

if (name === "workbench") writeFileSync(`${folder}/doors.lzma`, packTightly(optimised(compileInTwo(), "doors.wasm")));
else compileWhole();

const hasViews = ["calculator", "timeline", "workbench"].includes(name);
if (hasViews) {
  const { wasm, glue } = trim(readFileSync(`${folder}/module_bg.wasm`), readFileSync(`${folder}/module.js`, "utf8"));
  writeFileSync(`${folder}/trimmed.wasm`, wasm);
  writeFileSync(`${folder}/module.js`, glue);
}
const wasm = optimised(`${folder}/${hasViews ? "trimmed" : "module_bg"}.wasm`, "optimised.wasm");

// Nothing waits for the workbench, and an embed adds to the weight of someone else's page, so those are packed tightly.
// The calculator is packed both ways, as the page's first verdict waits for it.
if (name === "calculator") writePacked("lzma", packTightly(wasm));
writePacked("packed", ["workbench", "timeline"].includes(name) ? packTightly(wasm) : await gzip(wasm));
