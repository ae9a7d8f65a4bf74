/** How to repair. The default is safe for every supported toolchain. */
export interface Options {
  /** The input's language. Without it, the content decides. */
  language?: "ir" | "llvm-ir" | "ptx";
  /** The LLVM release that will compile the output, 14 to 22. IR is converted for it. */
  llvm?: number;
  /** libNVVM will compile the output, in place of llc. IR is converted to its dialect for `arch`. */
  nvvm?: boolean;
  /** The CUDA toolkit that will assemble it, such as `"12.9"`. */
  cuda?: string;
  /** The GPU that will run it, such as `"sm_80"`. Without it, the one that the module names. */
  arch?: string;
  /** Leave alone whatever the toolchain already accepts. */
  minimal?: boolean;
  /** Unresolved externs are expected, as with `ptxas -c`. */
  relocatable?: boolean;
  /** When math calls go to libdevice. */
  libdevice?: "auto" | "always" | "never";
  /** Turn a host triple into nvptx64, where the layouts agree. */
  retarget?: boolean;
  /** The functions to make kernels of, by their plain or demangled names. What no kernel reaches is dropped. */
  kernel?: string[];
  /** The ids of rules to switch off. */
  skip?: string[];
  /** The ids of rules that may also make the repairs which guess or give something up, or `"all"`. */
  allow?: string[] | "all";
}

export interface Rename {
  from: string;
  to: string;
  /** `variable`, `function`, `kernel`, `alias`, `register`, `parameter` or `label`. */
  kind: string;
  /** Whether the host or the linker looks the symbol up by name. */
  exported: boolean;
  line: number;
  uses: number;
  reason: string;
}

export interface Substitution {
  from: string;
  to: string;
  line: number;
  calls: number;
  signature: string;
  /** The added function that adapts the call. */
  wrapper: string | null;
  /** How results can differ. */
  note: string | null;
}

export interface ExternalCall {
  name: string;
  /** `native`, `libdevice`, `cuda-runtime` or `unresolved`. */
  provider: string;
  line: number;
  calls: number;
}

/** Lines and columns refer to the input and start at 1. Columns count UTF-16 code units. */
export interface Diagnostic {
  rule: string;
  severity: "error" | "warning" | "note";
  /** Whether the output is free of it. */
  fixed: boolean;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  /** The name or the word that it is about, if it is about one. */
  subject: string | null;
  message: string;
  help: string | null;
  /** What to change in the source or the build, so that the next compile does not bring the fault back. */
  lasting_fix: string | null;
  /** The demangled name of the function that it stands in. */
  function: string | null;
  /** Its place in the source, from `.loc` or `!dbg`. For inlined code, that is the user's own frame. */
  source: SourceLocation | null;
  /** The innermost frame, where that is not the user's own. */
  inlined_from: SourceLocation | null;
}

export interface SourceLocation {
  /** The path as the compiler recorded it. */
  file: string;
  line: number;
  /** It is 0 where the compiler gave none. */
  column: number;
}

/** One entry of the command line's JSON report, with the repaired text. */
export interface Fixed {
  /** A byte that is not UTF-8 is U+FFFD here. Write `bytes` to a file, where the input may have such. */
  text: string;
  /** The repaired text, byte for byte. It is not enumerable, so JSON and a spread leave it out. */
  readonly bytes: Uint8Array;
  language: "llvm-ir" | "ptx";
  renames: Rename[];
  substitutions: Substitution[];
  external_calls: ExternalCall[];
  diagnostics: Diagnostic[];
  needs_libdevice: boolean;
  /** The shell commands that build the output, where plain llc and ptxas would not do and no error remains. */
  next_steps: string[];
  /** Where a fault stands in a function and the module has no line information, the flag that would add it. */
  source_hint: string | null;
}

/**
 * Repairs one module or fragment. Faults in it are reported in `diagnostics`.
 *
 * @throws Error if the options are bad, or the input is not LLVM IR or PTX. The message says what to do.
 */
export function fix(text: string | Uint8Array, options?: Options): Fixed;

/** What `explain` says of a log. In all its texts, code stands between backticks. */
export interface Answer {
  /** Whether ptxfix knows a message in the log. */
  known: boolean;
  /** The known messages, in the order of the log. Those that only follow from another are left out. */
  errors: Explanation[];
  /** The first errors that ptxfix does not know. */
  unknown: string[];
  /** How to get the module. There are none where it would not help. */
  recipes: Recipe[];
  /** The ids of the rules that look for the fault in a module, the likeliest first. */
  rules: string[];
  /** All of it as `ptxfix explain` prints it. */
  text: string;
}

export interface Explanation {
  /** The name of this kind of message. It may change between releases. */
  id: string;
  /** The first such line of the log, cut short if it is long. */
  message: string;
  /** How many different lines of the log are of this kind. */
  count: number;
  meaning: string;
  /** The likeliest comes first. */
  causes: string[];
  /** What to do, in the terms of the tool that the log shows. */
  fixes: string[];
}

/** How to get LLVM IR or PTX out of one tool. */
export interface Recipe {
  tool: string;
  step: string;
  /** Where the module is then. It is given only for the tool that the log shows. */
  details: string | null;
}

/** Explains an error message, or a whole log, without the code that led to it. */
export function explain(log: string | Uint8Array): Answer;
