// Finds the installed Notes Assistant and runs its MCP server.
//
// A manifest cannot name a default for each system and also let the user choose another, so this script does.
// It is JavaScript because Claude Desktop brings its own Node.js.
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const PROGRAM = process.platform === "win32" ? "notes-app.exe" : "notes-app";
const INSIDE_MAC_APP = path.join("Contents", "MacOS", PROGRAM);

function usualPlaces() {
  if (process.platform === "win32") {
    const local = process.env.LOCALAPPDATA || path.join(os.homedir(), "AppData", "Local");
    return [path.join(local, "Programs", "Notes Assistant", PROGRAM)];
  }
  if (process.platform === "darwin") {
    return ["/", os.homedir()].map((root) => path.join(root, "Applications", "Notes Assistant.app", INSIDE_MAC_APP));
  }
  return [path.join("/usr/bin", PROGRAM), path.join(os.homedir(), "notes-app", PROGRAM)];
}

function chosenLocation() {
  const typed = (process.env.NOTES_APP_LOCATION || "").trim();
  // A host may leave the placeholder of a setting that was never filled in.
  if (typed.startsWith("${")) {
    return "";
  }
  // Windows' "Copy as path" adds quotes.
  return typed.replace(/^"(.*)"$/, "$1").replace(/^~(?=[\\/])/, () => os.homedir());
}

function isFile(place) {
  return fs.existsSync(place) && fs.statSync(place).isFile();
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

const chosen = chosenLocation();
const places = chosen ? [chosen, path.join(chosen, PROGRAM), path.join(chosen, INSIDE_MAC_APP)] : usualPlaces();
const program = places.find(isFile);
if (!program) {
  fail(
    `Notes Assistant was not found at ${chosen || places.join(" or ")}. ` +
      "Install it, or say where it is in this extension's settings.",
  );
}

const options = process.env.NOTES_APP_MAY_PROPOSE === "true" ? ["--propose"] : [];
// Piped and not inherited: inside a host's own Node.js, this script's streams need not be the process's.
const server = spawn(program, ["mcp", ...options], { windowsHide: true });
process.stdin.pipe(server.stdin);
// A host may decode each chunk by itself, so no chunk may end inside a character.
server.stdout.setEncoding("utf8").pipe(process.stdout);
server.stderr.setEncoding("utf8").pipe(process.stderr);

// Writing to a server that has ended fails, and its exit status says more.
server.stdin.on("error", () => {});
server.on("error", (error) => fail(`${program} could not be started: ${error.message}`));
server.on("close", (status) => process.stdout.write("", () => process.exit(status ?? 1)));
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => server.kill(signal));
}
