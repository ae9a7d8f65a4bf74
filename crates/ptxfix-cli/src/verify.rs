//! Asks the user's own llc and ptxas, before and after the repair.

use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use ptxfix::{Argument, Job, Language, RULES};

use crate::arguments::Verify;
use crate::render::printable;
use crate::{Status, files, render, tools};

/// How many lines of a tool's complaint are shown. A crash of llc goes on with a stack dump.
const MOST_LINES: usize = 8;

struct Toolchain {
    /// PTX needs one only to compile libdevice.
    llc: Result<PathBuf>,
    ptxas: PathBuf,
    libdevice: Option<PathBuf>,
}

impl Toolchain {
    fn find(arguments: &Verify) -> Result<Self> {
        let given =
            |path: &PathBuf| which::which(path).with_context(|| format!("cannot find {}", path.display()));
        let llc = match &arguments.llc {
            Some(path) => Ok(given(path)?),
            None => which::which(format!("llc{}", tools::llvm_suffix(arguments.repair.llvm)))
                .ok()
                .context("cannot find llc: put it on PATH, or give --llc"),
        };
        let ptxas = match &arguments.ptxas {
            Some(path) => given(path)?,
            None => tools::in_cuda("ptxas")
                .next()
                .context("cannot find ptxas: put it on PATH, set CUDA_HOME, or give --ptxas")?,
        };
        let libdevice = match &arguments.libdevice_path {
            Some(path) => Some(
                path.canonicalize()
                    .with_context(|| format!("cannot find libdevice at {}", path.display()))?,
            ),
            None => tools::libdevice(Some(&ptxas)).map(path::absolute).transpose()?,
        };
        Ok(Self {
            llc: llc.and_then(|llc| Ok(path::absolute(llc)?)),
            ptxas: path::absolute(ptxas)?,
            libdevice,
        })
    }

    fn llc(&self) -> Result<&Path> {
        self.llc.as_deref().map_err(|error| anyhow::anyhow!("{error}"))
    }

    /// The file behind a command's program.
    fn program(&self, name: &str) -> Result<PathBuf> {
        let beside = |tool: &Path, name: &str| which::which(tool.with_file_name(name)).ok();
        let found = match name {
            "ptxas" => Some(self.ptxas.clone()),
            "llc" => Some(self.llc()?.to_owned()),
            "nvlink" => beside(&self.ptxas, name).or_else(|| tools::in_cuda(name).next()),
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

    fn execute(&self, step: &ptxfix::Command, folder: &Path) -> Result<Output> {
        let mut command = Command::new(self.program(&step.program)?);
        command.current_dir(folder).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        for argument in &step.arguments {
            match argument {
                Argument::Word(word) => command.arg(word),
                Argument::InToolkit(path) => bail!("cannot find {path}: set CUDA_HOME"),
            };
        }
        let stdin = folder.join("stdin");
        files::write(&stdin, |to| to.write_all(step.stdin.as_deref().unwrap_or_default().as_bytes()))?;
        command.stdin(File::open(stdin)?);
        if let Some(file) = &step.stdout {
            command.stdout(File::create(folder.join(file))?);
        }
        command.output().with_context(|| format!("cannot run {}", step.program))
    }

    /// Runs the commands on a text, and gives the complaint of the first that fails.
    fn build(&self, file: &str, text: &[u8], steps: &[ptxfix::Command]) -> Result<Option<String>> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        files::write(&folder.path().join(file), |to| to.write_all(text))?;
        for step in steps {
            let (name, done) = (&step.program, self.execute(step, folder.path())?);
            if !done.status.success() {
                let printed = String::from_utf8_lossy(&[done.stderr, done.stdout].concat()).into_owned();
                let lines =
                    printed.lines().take_while(|line| !line.starts_with("PLEASE submit")).take(MOST_LINES);
                return Ok(Some(lines.fold(format!("rejected by {name} ({})", done.status), |all, line| {
                    format!("{all}\n    {:.300}", printable(line))
                })));
            }
        }
        Ok(None)
    }
}

pub fn run(arguments: &Verify) -> Result<Status> {
    let (input, name) = (files::read(&arguments.file)?, files::name(&arguments.file));
    let mut options = arguments.repair.options();
    let language = ptxfix::fix(&input[..], &options).with_context(|| name.clone())?.report().language;
    let tools = Toolchain::find(arguments)?;
    let say = |label: &str, text: &str| files::print(format!("{label:11}{text}\n"));
    let found = |label: &str, version: &str, path: &Path| {
        say(label, &printable(&format!("{version} ({})", path.display())))
    };

    if language == Language::LlvmIr {
        let version = tools::version(&mut Command::new(tools.llc()?), tools::LLVM_MARKER)?;
        found("llc", &version, tools.llc()?)?;
        options.llvm = options.llvm.or(version.parse().ok());
    }
    let version = tools::version(&mut Command::new(&tools.ptxas), tools::CUDA_MARKER)?;
    found("ptxas", &version, &tools.ptxas)?;
    options.cuda = options.cuda.or(version.parse().ok());

    let file = if language == Language::Ptx { "input.ptx" } else { "input.ll" };
    let libdevice = tools.libdevice.as_ref().map(|path| path.display().to_string());
    options.language = Some(language);
    let mut job = Job::new(options);
    job.setup.file = Some(file.to_owned());
    job.setup.libdevice = libdevice;
    job.setup.always = true;
    let mut untouched = job.clone();
    untouched.options.skip = RULES.iter().map(|rule| rule.id.to_owned()).collect();
    let (before, after) = (untouched.fix(&input[..])?, job.fix(&input[..])?);
    let (old, new) = (before.report(), after.report());
    if old.needs_libdevice || new.needs_libdevice {
        let path = job.setup.libdevice.as_ref().context(
            "cannot find libdevice, which this module needs: set CUDA_HOME, or give --libdevice-path",
        )?;
        say("libdevice", &printable(path))?;
    }

    let first = tools.build(file, &input, before.commands())?;
    say("before", first.as_deref().unwrap_or("accepted"))?;
    let steps = if after.commands().is_empty() { before.commands() } else { after.commands() };
    let second = if after.is_changed() { tools.build(file, &after.text(), steps)? } else { first };
    say(
        "after",
        &match &second {
            Some(_) if !after.is_changed() => "the same: ptxfix has no repair for it".to_owned(),
            Some(complaint) => complaint.clone(),
            None => format!("accepted{}", if after.is_changed() { "" } else { ", with no edit" }),
        },
    )?;
    if language == Language::LlvmIr
        && second.as_ref().is_some_and(|complaint| complaint.contains("input.ll:"))
    {
        say("hint", "this llc cannot read the text; if a newer LLVM wrote it, give --llvm or --llc")?;
    }
    render::problems(&name, &after);
    Ok(if second.is_some() { Status::Faults } else { Status::Clean })
}
