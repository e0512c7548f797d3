// Finds what the oldest browsers lack in the page's modules. TypeScript's checker says which built-in each name means.

import { createRequire } from "node:module";
import { lookUp, objectionTo } from "./data.js";

/** conda-forge installs TypeScript beside node. */
const ts = createRequire(process.execPath)("../lib/node_modules/typescript");

/** The data's names for some of TypeScript's interfaces. */
const RENAMED = { ReadonlyArray: "Array", CallableFunction: "Function", Uint8Array: "TypedArray", Body: "Response" };
/** These are only the shapes of results, which the data does not list. */
const SHAPES = /^(RegExp(Match|Exec)Array|Promise\w+Result|ReadableStreamRead\w+Result)$/;

/**
 * @param {string[]} files
 * @returns {{file: string, objection: string}[]}
 */
export function objectionsToScripts(files) {
  const options = {
    allowJs: true,
    strict: true,
    target: "esnext",
    module: "esnext",
    moduleResolution: "bundler",
    types: [],
  };
  const program = ts.createProgram(files, ts.convertCompilerOptionsFromJson(options, ".").options);
  const checker = program.getTypeChecker();
  const found = [];
  for (const file of files.filter((each) => each.endsWith(".js"))) {
    const visit = (node) => {
      for (const path of [syntaxOf(node), builtInOf(node, program, checker)]) {
        const objection = path && objectionTo(path);
        if (objection) {
          found.push({ file, objection });
        }
      }
      ts.forEachChild(node, visit);
    };
    visit(program.getSourceFile(file));
  }
  return found;
}

/**
 * Names the syntax of a node if it is newer than ES2021, all of which the oldest browsers have.
 * @param {any} node
 * @returns {string | undefined}
 */
function syntaxOf(node) {
  if (ts.isRegularExpressionLiteral(node)) {
    if (/\(\?<[=!]/.test(node.text)) {
      return "javascript.builtins.RegExp.lookbehind_assertion";
    }
    return /\/\w*v\w*$|\(\?[ims-]+:/.test(node.text)
      ? "javascript.builtins.RegExp.unicodeSets_or_modifiers"
      : undefined;
  }
  if (ts.isClassStaticBlockDeclaration(node)) {
    return "javascript.classes.static_initialization_blocks";
  }
  if (ts.isImportAttributes(node)) {
    return "javascript.statements.import.import_attributes";
  }
  if (ts.isVariableDeclarationList(node) && node.flags & ts.NodeFlags.Using) {
    return "javascript.statements.using";
  }
  // The data allows a module to wait at its top level, but Safari fails if two others import such a module at once.
  const isWaiting = ts.isAwaitExpression(node) && !ts.findAncestor(node, ts.isFunctionLike);
  return isWaiting ? "javascript.operators.await.top_level_in_shared_module" : undefined;
}

/**
 * @param {any} node
 * @param {any} program
 * @param {any} checker
 * @returns {string | undefined} The data's path for the built-in that an identifier means, if it means one.
 */
function builtInOf(node, program, checker) {
  if (!ts.isIdentifier(node)) {
    return undefined;
  }
  const { parent, text: name } = node;
  const isDestructured = ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent);
  const receiverNode = isDestructured ? parent.parent : parent.name === node && parent.expression;
  const receiver = receiverNode && checker.getNonNullableType(checker.getTypeAtLocation(receiverNode));
  const symbol = isDestructured ? receiver.getProperty(name) : checker.getSymbolAtLocation(node);
  const declaration = symbol?.declarations?.find((each) => program.isSourceFileDefaultLibrary(each.getSourceFile()));
  if (!declaration) {
    return undefined;
  }

  const container = ts.findAncestor(declaration.parent, (each) => each.name && ts.isIdentifier(each.name));
  const owner = container?.name.text.replace(/Constructor$/, "");
  if (SHAPES.test(owner)) {
    return undefined;
  }
  // A member of a mixin, such as ParentNode, is listed under each interface that has it.
  const owners = owner
    ? [RENAMED[owner] ?? owner, ...(receiver ? lineageOf(receiver, checker) : [])]
    : ["", "Window", "EventTarget"];
  const paths = owners.flatMap((each) =>
    ["api", "javascript.builtins", "javascript.builtins.Intl"].map((root) =>
      [root, each, name].filter(Boolean).join("."),
    ),
  );
  return paths.find(lookUp) ?? paths[0];
}

/**
 * @param {any} type
 * @param {any} checker
 * @returns {string[]} The names of a type and of all that it extends.
 */
function lineageOf(type, checker) {
  const parts = type.isUnionOrIntersection() ? type.types : (checker.getApparentType(type).getBaseTypes() ?? []);
  const names = type.symbol ? [type.symbol.name] : [];
  return [...names, ...parts.flatMap((part) => lineageOf(part, checker))];
}
