//! Where a path leads, however it is spelled.

use std::fs::{self, Metadata};
use std::io;
use std::path::{self, Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Place {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or a file that a process holds open, such as `/dev/fd/3`.
    Stream,
    /// A regular file, or the place for one. The path has no symbolic link in it.
    File(PathBuf),
}

impl Place {
    pub fn of(path: &Path) -> io::Result<Self> {
        if super::is_standard(path) {
            return Ok(Self::StandardOutput);
        } else if path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = path::absolute(path)?;
        // One link at a time, since the last may lead to no file yet, and a descriptor's must not be followed.
        for _ in 0..MOST_LINKS {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
            let folder = folder.canonicalize()?;
            let is_own = fs::canonicalize("/dev/fd").is_ok_and(|descriptors| folder == descriptors);
            if is_own || folder.starts_with("/proc") {
                return Ok(match name.to_str() {
                    Some("1") if is_own => Self::StandardOutput,
                    Some("2") if is_own => Self::StandardError,
                    _ => Self::Stream,
                });
            }
            let file = folder.join(name);
            path = match fs::read_link(&file) {
                Ok(target) => folder.join(target),
                Err(_) if fs::metadata(&file).is_ok_and(|found| !found.is_file()) => return Ok(Self::Stream),
                Err(_) => return Ok(Self::File(file)),
            };
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }

    pub fn is_stream(path: &Path) -> bool {
        Self::of(path).is_ok_and(|place| !matches!(place, Self::File(_)))
    }
}

/// What all the names of one regular file have in common.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity {
    /// With its device.
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    /// A device or a pipe has none. `-` is standard input.
    pub fn of(path: &Path) -> Option<Self> {
        let path = if super::is_standard(path) { Path::new("/dev/stdin") } else { path };
        #[cfg(unix)]
        if let Ok(found) = fs::metadata(path) {
            use std::os::unix::fs::MetadataExt;
            return found.is_file().then(|| Self::Inode(found.dev(), found.ino()));
        }
        if let Ok(Place::File(path)) = Place::of(path) { Some(Self::Path(path)) } else { None }
    }
}

/// Whether writing to one path would change what is read or written through another.
pub fn is_same(other: &Path, written: &Path) -> bool {
    !super::is_standard(written)
        && Identity::of(written).is_some_and(|file| Identity::of(other) == Some(file))
}

/// Whether a file has hard links.
#[cfg(unix)]
pub fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
pub fn has_other_names(_: &Metadata) -> bool {
    false
}
