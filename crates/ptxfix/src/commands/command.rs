//! One command, and how a POSIX shell spells it.

use std::borrow::Cow;
use std::fmt;

/// One run of one program. It displays as a line for a POSIX shell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// The program's name, such as `llc-19`.
    pub program: String,
    /// Its arguments, with no quoting.
    pub arguments: Vec<Argument>,
    /// The text that it reads from standard input.
    pub stdin: Option<String>,
    /// The file that takes its standard output.
    pub stdout: Option<String>,
}

/// An argument of a [`Command`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Exactly this text.
    Word(String),
    /// A path inside the CUDA toolkit, which is in `CUDA_HOME` or else in `/usr/local/cuda`.
    InToolkit(&'static str),
}

impl Command {
    pub(super) fn new(program: impl Into<String>) -> Self {
        Self { program: program.into(), arguments: Vec::new(), stdin: None, stdout: None }
    }

    pub(super) fn arg(mut self, argument: impl Into<Argument>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub(super) fn args(self, arguments: impl IntoIterator<Item = impl Into<Argument>>) -> Self {
        arguments.into_iter().fold(self, Self::arg)
    }

    pub(super) fn reading(self, text: impl Into<String>) -> Self {
        Self { stdin: Some(text.into()), ..self }
    }

    pub(super) fn printing_to(self, file: &str) -> Self {
        Self { stdout: Some(file.to_owned()), ..self }
    }
}

impl<T: Into<String>> From<T> for Argument {
    fn from(word: T) -> Self {
        Self::Word(word.into())
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(text) = &self.stdin {
            write!(f, "printf %s {} | ", quote(text))?;
        }
        f.write_str(&quote(&self.program))?;
        for argument in &self.arguments {
            match argument {
                Argument::Word(word) => write!(f, " {}", quote(word))?,
                Argument::InToolkit(path) => write!(f, r#" "${{CUDA_HOME:-/usr/local/cuda}}/{path}""#)?,
            }
        }
        self.stdout.iter().try_for_each(|file| write!(f, " > {}", quote(file)))
    }
}

/// Leaves `-mcpu=sm_80` and `a,b` bare, which shlex would quote.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+,-./:=@_".contains(&byte);
    // zsh expands a leading `=`.
    if !word.is_empty() && !word.starts_with('=') && word.bytes().all(is_plain) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}
