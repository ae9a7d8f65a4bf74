//! The command line's flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use ptxfix::RULES;
use ptxfix::{Arch, CudaVersion, Language, Libdevice, LlvmVersion, Options};

const EXIT_STATUS: &str = "Exit status:
  0  no error remains
  1  an error remains (the partly repaired text is still written), or --check would edit
  2  bad usage, unreadable input or a limit";

/// Repairs LLVM IR and PTX that llc or ptxas reject, and explains their errors.
///
/// The repaired text goes to standard output, and diagnostics to standard error. ptxfix knows the
/// rules that `ptxfix explain` lists. It is not a full verifier: `ptxfix verify` asks the real tools.
#[derive(Parser)]
#[command(name = "ptxfix", version, after_help = EXIT_STATUS, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// LLVM IR, bitcode or PTX. `-`, or no file, is standard input. Several files share one set of renames
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Write the repaired text to FILE
    #[arg(short, long, value_name = "FILE", group = "mode", help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Replace each file with its repair, whole or not at all
    #[arg(long, group = "mode", help_heading = "Output")]
    pub in_place: bool,

    /// Print the edits as a patch
    #[arg(long, group = "mode", help_heading = "Output")]
    pub diff: bool,

    /// Write no text, and exit with 1 if there would be an edit
    #[arg(long, group = "mode", help_heading = "Output")]
    pub check: bool,

    /// Write a JSON report to FILE
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Option<PathBuf>,

    /// Write the diagnostics to FILE as SARIF 2.1.0
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub sarif: Option<PathBuf>,

    /// Give exported symbols the names that FILE records, and add the new ones to it
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub rename_map: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Repair")]
    pub repair: Repair,
}

#[derive(Subcommand)]
pub enum Command {
    /// Repair a module, and take it to a cubin or to linked PTX with your llc and ptxas
    Build(Build),
    /// Show what your llc and ptxas say before and after the repair
    Verify(Verify),
    /// Say what an error message means, or describe a rule
    ///
    /// Exits with 0 if ptxfix knows the message, and with 1 if not.
    Explain {
        /// A message, a rule's id, the path of a log, or `-` for a log on standard input [default: list the rules]
        #[arg(value_name = "MESSAGE", trailing_var_arg = true)]
        words: Vec<OsString>,
    },
    /// Stand in for ptxas: repair a copy of the PTX, and run the real one (also `ptxfix-ptxas`)
    #[command(disable_help_flag = true)]
    Ptxas {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// The step of `verify` and `build` that calls libNVVM
    #[command(hide = true)]
    Libnvvm(Libnvvm),
    /// The step of `build` that puts libdevice's PTX into a module
    #[command(hide = true)]
    Join(Join),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Verify {
    /// LLVM IR, bitcode or PTX. `-` is standard input
    pub file: PathBuf,

    #[command(flatten)]
    pub tools: Tools,

    #[command(flatten, next_help_heading = "Repair")]
    pub repair: Repair,
}

#[derive(Args)]
pub struct Build {
    /// LLVM IR, bitcode or PTX. `-` is standard input
    pub file: PathBuf,

    /// Write the cubin, or with --relocatable the object, to FILE; a FILE that ends in .ptx gets linked PTX
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,

    #[command(flatten)]
    pub tools: Tools,

    #[command(flatten, next_help_heading = "Repair")]
    pub repair: Repair,
}

#[derive(Args)]
pub struct Libnvvm {
    pub file: PathBuf,
    #[arg(short, long)]
    pub output: PathBuf,
    #[arg(long)]
    pub arch: Arch,
    #[arg(long)]
    pub libdevice_path: PathBuf,
    #[arg(long)]
    pub libnvvm: Option<PathBuf>,
    #[arg(long)]
    pub option: Vec<String>,
}

#[derive(Args)]
pub struct Join {
    pub file: PathBuf,
    pub library: PathBuf,
    #[arg(short, long)]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Tools {
    /// The llc to run; llvm-link and opt are looked for beside it [default: one on PATH that reads the module]
    #[arg(long, value_name = "FILE")]
    pub llc: Option<PathBuf>,

    /// The ptxas to run; nvlink is looked for beside it [default: from PATH or CUDA_HOME]
    #[arg(long, value_name = "FILE")]
    pub ptxas: Option<PathBuf>,

    /// libdevice's bitcode [default: from CUDA_HOME, or the toolkit around ptxas]
    #[arg(long, value_name = "FILE")]
    pub libdevice_path: Option<PathBuf>,

    /// The library that --nvvm compiles with [default: from the toolkit around libdevice]
    #[arg(long, value_name = "FILE", requires = "nvvm")]
    pub libnvvm: Option<PathBuf>,
}

/// The flags that become the core's [`Options`], and the libraries.
#[derive(Args, Default)]
pub struct Repair {
    /// The input's language [default: detected from the content]
    #[arg(long, value_parser = PossibleValuesParser::new(["ir", "ptx"]).map(|name| if name == "ir" { Language::LlvmIr } else { Language::Ptx }))]
    language: Option<Language>,

    /// The LLVM release to convert for, 14 to 22 [default: convert nothing, and be safe for all that read it]
    #[arg(long, value_name = "RELEASE")]
    pub llvm: Option<LlvmVersion>,

    /// Convert for NVIDIA's libNVVM in place of llc, in its dialect for --arch
    #[arg(long, conflicts_with = "llvm")]
    nvvm: bool,

    /// The CUDA toolkit that will assemble it, such as 12.9 [default: safe for all]
    #[arg(long, value_name = "RELEASE")]
    pub cuda: Option<CudaVersion>,

    /// The GPU that will run it, such as sm_80 [default: the module's own]
    #[arg(long, value_name = "sm_NN")]
    arch: Option<Arch>,

    /// Leave alone whatever the toolchain already accepts
    #[arg(long)]
    minimal: bool,

    /// Expect unresolved externs, as `ptxas -c` does
    #[arg(long)]
    relocatable: bool,

    /// When math calls go to libdevice
    #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = PossibleValuesParser::new(["auto", "always", "never"]).map(libdevice))]
    libdevice: Libdevice,

    /// Copy what IR needs from a library, such as libdevice.10.bc, into the output; IR or bitcode, and may be repeated
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,

    /// Turn a host triple into nvptx64, where the layouts agree
    #[arg(long)]
    retarget: bool,

    /// Make a kernel of the function with this plain or demangled name, and drop what no kernel reaches; may be repeated
    #[arg(long, value_name = "NAME")]
    kernel: Vec<String>,

    /// Switch a rule off; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true, value_parser = rule_ids())]
    skip: Vec<String>,

    /// Also make the repairs of a rule that guess or give something up; may be repeated, or `all`
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true, value_parser = PossibleValuesParser::new(allowable()))]
    allow: Vec<String>,
}

fn libdevice(name: String) -> Libdevice {
    match &name[..] {
        "always" => Libdevice::Always,
        "never" => Libdevice::Never,
        _ => Libdevice::Auto,
    }
}

fn rule_ids() -> PossibleValuesParser {
    PossibleValuesParser::new(RULES.iter().map(|rule| rule.id))
}

/// What `--allow` and `PTXFIX_ALLOW` may name.
pub fn allowable() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.id).chain(["all"])
}

impl Repair {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.language = self.language;
        options.llvm = self.llvm;
        options.cuda = self.cuda;
        options.arch = self.arch;
        options.allow.clone_from(&self.allow);
        options.kernel.clone_from(&self.kernel);
        options.minimal = self.minimal;
        options.nvvm = self.nvvm;
        options.relocatable = self.relocatable;
        options.libdevice = self.libdevice;
        options.retarget = self.retarget;
        options.skip.clone_from(&self.skip);
        options
    }
}
