//! The user's own llc and ptxas, and how `verify` and `build` run the commands with them.

use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use ptxfix::{Argument, Job, Language, Report, Setup};
use tempfile::TempDir;

use crate::arguments::{Repair, Tools};
use crate::render::printable;
use crate::{OWN_COMMAND, files, interrupt, libnvvm, libraries, tools};

/// How many lines of a tool's complaint are shown. A crash of llc goes on with a stack dump.
const MOST_LINES: usize = 8;

pub struct Toolchain {
    /// PTX needs one only to compile libdevice.
    llc: Result<PathBuf>,
    /// It only checks PTX that is the result itself.
    ptxas: Result<PathBuf>,
    libdevice: Option<PathBuf>,
    /// With `--nvvm`, it compiles IR in place of llc.
    libnvvm: Option<PathBuf>,
    /// The repair for these tools' releases. Its commands read [`Self::file`].
    pub job: Job,
    /// The name, the release and the path of each tool that the module is built with.
    pub found: Vec<(&'static str, String)>,
}

impl Toolchain {
    /// Finds tools that can read a module.
    pub fn find(given: &Tools, repair: &Repair, input: &[u8], name: &str) -> Result<Self> {
        let mut job = Job::new(repair.options());
        job.libraries = libraries::read(&repair.link)?;
        tools::name_llvm(&mut job);
        job.setup.always = true;
        let outcome = job.fix(input).with_context(|| name.to_owned())?;
        let language = outcome.report().language;
        let named =
            outcome.commands().iter().map(|step| &step.program).find(|program| program.starts_with("llc"));

        let on_path =
            |path: &PathBuf| which::which(path).with_context(|| format!("cannot find {}", path.display()));
        let llc = match &given.llc {
            Some(path) => Ok(on_path(path)?),
            None => which::which(named.cloned().unwrap_or(format!("llc{}", job.setup.llvm_suffix)))
                .ok()
                .context("cannot find llc: put it on PATH, or give --llc"),
        };
        let ptxas = match &given.ptxas {
            Some(path) => Ok(on_path(path)?),
            None => tools::in_cuda("ptxas")
                .next()
                .context("cannot find ptxas: put it on PATH, set CUDA_HOME, or give --ptxas"),
        };
        let libdevice = match given.libdevice_path.as_deref().or(libraries::libdevice(&job.libraries)) {
            Some(path) => Some(
                path.canonicalize()
                    .with_context(|| format!("cannot find libdevice at {}", path.display()))?,
            ),
            None => tools::libdevice(ptxas.as_deref().ok()).map(path::absolute).transpose()?,
        };
        let libnvvm = (job.options.nvvm && language == Language::LlvmIr).then(|| {
            let libdevice = libdevice.as_deref().context(
                "cannot find libdevice, which libNVVM links: set CUDA_HOME, or give --libdevice-path",
            )?;
            let path = given
                .libnvvm
                .clone()
                .or_else(|| libnvvm::beside(libdevice))
                .or_else(|| libnvvm::beside(&tools::libdevice(ptxas.as_deref().ok())?))
                .context("cannot find libNVVM: set CUDA_HOME, or give --libnvvm")?;
            path.canonicalize().with_context(|| format!("cannot find libNVVM at {}", path.display()))
        });
        let absolute = |tool: Result<PathBuf>| tool.and_then(|tool| Ok(path::absolute(tool)?));
        job.setup = Setup::default();
        let mut found = Self {
            llc: absolute(llc),
            ptxas: absolute(ptxas),
            libnvvm: libnvvm.transpose()?,
            libdevice,
            job,
            found: Vec::new(),
        };
        found.ask_releases(language)?;
        Ok(found)
    }

    fn ask_releases(&mut self, language: Language) -> Result<()> {
        let shown = |version: &str, path: &Path| printable(&format!("{version} ({})", path.display()));
        if let Some(path) = &self.libnvvm {
            self.found.push(("libNVVM", printable(&path.display().to_string())));
        } else if language == Language::LlvmIr {
            let version = tools::version(&mut Command::new(self.llc()?), tools::LLVM_MARKER)?;
            self.found.push(("llc", shown(&version, self.llc()?)));
            self.job.options.llvm = self.job.options.llvm.or(version.parse().ok());
        }
        if let Ok(ptxas) = &self.ptxas {
            let version = tools::version(&mut Command::new(ptxas), tools::CUDA_MARKER)?;
            self.found.push(("ptxas", shown(&version, ptxas)));
            self.job.options.cuda = self.job.options.cuda.or(version.parse().ok());
        }
        self.job.options.language = Some(language);
        self.job.setup.file = Some(self.file().to_owned());
        self.job.setup.libdevice = self.libdevice.as_ref().map(|path| path.display().to_string());
        self.job.setup.always = true;
        Ok(())
    }

    /// What the commands call the module.
    pub fn file(&self) -> &'static str {
        if self.job.options.language == Some(Language::Ptx) { "input.ptx" } else { "input.ll" }
    }

    /// Where libdevice is, if a report needs it.
    pub fn libdevice_for(&self, report: &Report) -> Result<Option<String>> {
        let missing =
            "cannot find libdevice, which this module needs: set CUDA_HOME, or give --libdevice-path";
        let path = report.needs_libdevice.then(|| self.job.setup.libdevice.as_deref().context(missing));
        Ok(path.transpose()?.map(printable))
    }

    fn llc(&self) -> Result<&Path> {
        self.llc.as_deref().map_err(|error| anyhow!("{error}"))
    }

    pub fn ptxas(&self) -> Result<&Path> {
        self.ptxas.as_deref().map_err(|error| anyhow!("{error}"))
    }

    /// The file behind a command's program.
    fn program(&self, name: &str) -> Result<PathBuf> {
        let beside = |tool: &Path, name: &str| which::which(tool.with_file_name(name)).ok();
        let found = match name {
            "ptxas" => Some(self.ptxas()?.to_owned()),
            "llc" => Some(self.llc()?.to_owned()),
            "nvlink" => beside(self.ptxas()?, name).or_else(|| tools::in_cuda(name).next()),
            "sed" => which::which(name).ok(),
            _ => {
                let llc = self.llc()?;
                let twin = llc.file_name().unwrap_or_default().to_string_lossy().replacen("llc", name, 1);
                beside(llc, &twin)
                    .filter(|twin| twin != llc)
                    .or_else(|| beside(&llc.canonicalize().ok()?, name))
                    .or_else(|| which::which(name).ok())
            }
        };
        Ok(path::absolute(found.with_context(|| {
            format!("cannot find {name}, which linking with libdevice takes: put it on PATH")
        })?)?)
    }

    /// A temporary folder with a text in it, for the commands to run in.
    pub fn folder(&self, text: &[u8]) -> Result<TempDir> {
        let folder = interrupt::temporary_folder()?;
        files::write(&folder.path().join(self.file()), |to| to.write_all(text))?;
        Ok(folder)
    }

    pub fn execute(&self, step: &ptxfix::Command, folder: &Path) -> Result<Output> {
        let mut command =
            match OWN_COMMAND.get().and_then(|own| own.split_first()).filter(|_| step.program == "ptxfix") {
                Some((program, first_arguments)) => {
                    let mut own = Command::new(program);
                    own.args(first_arguments);
                    own
                }
                None => Command::new(self.program(&step.program)?),
            };
        command.current_dir(folder).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        for argument in &step.arguments {
            match argument {
                Argument::Word(word) => command.arg(word),
                Argument::InToolkit(path) => bail!("cannot find {path}: set CUDA_HOME"),
            };
        }
        if let Some(path) = self.libnvvm.as_ref().filter(|_| calls_libnvvm(step)) {
            command.arg("--libnvvm").arg(path);
        }
        let stdin = folder.join("stdin");
        files::write(&stdin, |to| to.write_all(step.stdin.as_deref().unwrap_or_default().as_bytes()))?;
        command.stdin(File::open(stdin)?);
        match &step.stdout {
            Some(file) => command.stdout(File::create(folder.join(file))?),
            None => command.stdout(Stdio::piped()),
        };
        interrupt::run(command.stderr(Stdio::piped()), Child::wait_with_output)
            .with_context(|| format!("cannot run {}", step.program))
    }
}

fn calls_libnvvm(step: &ptxfix::Command) -> bool {
    step.program == "ptxfix" && step.arguments.first() == Some(&"libnvvm".into())
}

/// The start of what a tool has printed. Each line is indented, and follows a line break.
pub fn printed(done: &Output) -> String {
    let printed = String::from_utf8_lossy(&[&done.stderr[..], &done.stdout].concat()).into_owned();
    let lines = printed.lines().take_while(|line| !line.starts_with("PLEASE submit")).take(MOST_LINES);
    lines.map(|line| format!("\n    {:.300}", printable(line))).collect()
}

/// What to say of a tool that has failed.
pub fn complaint(step: &ptxfix::Command, done: &Output) -> Option<String> {
    let tool = if calls_libnvvm(step) { "libNVVM" } else { &step.program };
    (!done.status.success()).then(|| format!("rejected by {tool} ({}){}", done.status, printed(done)))
}

/// The hint for a complaint about a line of the IR.
pub fn hint(complaint: &str) -> Option<&'static str> {
    let hint = "this llc cannot read the text; if an LLVM after 22 wrote it, give --llc";
    complaint.contains("input.ll:").then_some(hint)
}
