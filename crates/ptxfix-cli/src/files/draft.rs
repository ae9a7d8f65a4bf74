//! A file's next contents. They stand beside it until they are whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{Input, has_other_names};
use crate::interrupt;

pub(super) struct Draft<'a> {
    of: &'a Path,
    temporary: NamedTempFile,
}

impl<'a> Draft<'a> {
    pub fn beside(path: &'a Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        match fs::metadata(path) {
            Ok(existing) if existing.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            // A new file gets what the umask leaves. Any other's draft is private until it is whole.
            #[cfg(unix)]
            Err(_) => _ = builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666)),
            _ => {}
        }
        let folder = path.parent().unwrap_or(path);
        let temporary = interrupt::removes(|| builder.prefix(".ptxfix").tempfile_in(folder))?;
        Ok(Self { of: path, temporary })
    }

    pub fn file(&mut self) -> &mut File {
        self.temporary.as_file_mut()
    }

    /// Puts the contents in place. `read` is what the file has to hold still.
    pub fn finish(mut self, read: Option<&Input>) -> io::Result<()> {
        let can_take_its_place = fs::metadata(self.of)
            .map_or(true, |existing| !has_other_names(&existing) && self.resemble(&existing).is_ok());
        // What was read has no other copy, so its successor has to outlast a power cut.
        if read.is_some() {
            self.file().sync_all()?;
        }
        interrupt::put_off(|| {
            if read.is_some_and(|read| !read.is_still_in(self.of)) {
                Err(io::Error::other("another program has changed it meanwhile, so it is left as it is"))
            } else if can_take_its_place {
                self.temporary.persist(self.of).map(drop).map_err(|failure| failure.error)
            } else {
                self.copy_into_place()
            }
        })
    }

    /// Takes on the file's owner, group, access lists and permissions.
    fn resemble(&self, existing: &Metadata) -> io::Result<()> {
        let draft = self.temporary.as_file();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(draft, Some(existing.uid()), Some(existing.gid()))?;
            for name in xattr::list(self.of).into_iter().flatten() {
                xattr::set(self.temporary.path(), &name, &xattr::get(self.of, &name)?.unwrap_or_default())?;
            }
        }
        draft.set_permissions(existing.permissions())
    }

    /// Only so does a file keep its hard links, or an owner that this user cannot give it.
    fn copy_into_place(mut self) -> io::Result<()> {
        let mut file = File::options().write(true).open(self.of)?;
        let mut draft = self.temporary.as_file();
        let (old, new) = (file.metadata()?.len(), draft.metadata()?.len());
        let mut copy = |file: &mut File, start: u64, end: u64| {
            draft.seek(SeekFrom::Start(start))?;
            file.seek(SeekFrom::Start(start))?;
            io::copy(&mut draft.take(end.saturating_sub(start)), file)
        };
        // It grows first, so that a full disk shows while the old bytes are whole.
        if let Err(error) = copy(&mut file, old, new) {
            return file.set_len(old).and(Err(error));
        }
        copy(&mut file, 0, old).and_then(|_| file.set_len(new)).and_then(|()| file.sync_all()).map_err(
            |error| {
                self.temporary.disable_cleanup(true);
                io::Error::other(format!("{error}; its whole text is in {}", self.temporary.path().display()))
            },
        )
    }
}
