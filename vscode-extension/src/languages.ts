import * as vscode from "vscode";

// Keep in step with activationEvents in package.json.
const languages = [
  "c",
  "cpp",
  "cuda-cpp",
  "objective-c",
  "objective-cpp",
  "rust",
  "go",
  "zig",
  "swift",
  "fortran",
  "FortranFreeForm",
  "FortranFixedForm",
  "d",
];

export const documentSelector = [
  ...languages.map((language) => ({ scheme: "file", language })),
  // VS Code has no language for assembly, and each extension that adds one names it differently.
  { scheme: "file", pattern: "**/*.{s,S}" },
];

export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}
