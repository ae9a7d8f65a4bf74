use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

pub const HEADER: &str = ".version 7.8\n.target sm_75\n.address_size 64\n";

/// A mock that prints its arguments and the file in the last of them, and exits with `$STATUS`.
pub const PTXAS: &str = r#"#!/bin/sh
[ "$1" = --version ] && echo 'Cuda compilation tools, release 11.4, V11.4.1' && exit
for last; do echo "[$last]"; done
cat "$last"
echo complaint >&2
exit ${STATUS:-0}
"#;

/// A scratch folder, and a shell in it that has `ptxfix` and the folder's `bin` on its PATH.
pub struct Shell(tempfile::TempDir);

#[derive(Debug)]
pub struct Done {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Shell {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| shell.write(name, text));
        shell
    }

    /// A file that starts with `#!` can be run.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &contents).unwrap();
        if contents.as_ref().starts_with(b"#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).unwrap()).into_owned()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Done {
        let built = Path::new(env!("CARGO_BIN_EXE_ptxfix")).parent().unwrap().display();
        let path = format!("{}/bin:{built}:/usr/bin:/bin", self.0.path().display());
        let done = Command::new("sh")
            .args(["-c", line])
            .current_dir(&self.0)
            .env_clear()
            .env("PATH", path)
            .output()
            .unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Done { status: done.status.code().unwrap_or(-1), out, err }
    }

    /// Runs a command, and checks its status and a part of its standard error.
    #[track_caller]
    pub fn expect(&self, line: &str, status: i32, says: &str) -> Done {
        let done = self.run(line);
        assert!(
            done.status == status && done.err.contains(says),
            "`{line}`: {}\n{:.2000}",
            done.status,
            done.err
        );
        done
    }
}
