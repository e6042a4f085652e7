//! What can go wrong with a file.

use alloc::string::String;
use core::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be saved or loaded. It prints the path and the cause.
#[derive(Debug)]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Io(io::Error),
    Content(String),
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<String> for Cause {
    fn from(cause: String) -> Self {
        Self::Content(cause)
    }
}

impl FileError {
    pub(crate) fn during<T>(
        action: &'static str,
        path: &Path,
        attempt: impl FnOnce() -> Result<T, Cause>,
    ) -> Result<T, Self> {
        attempt().map_err(|cause| Self {
            action,
            path: path.into(),
            cause,
        })
    }

    /// The operating system's error, if that is the cause: a file that does not exist, say.
    pub fn io_error(&self) -> Option<&io::Error> {
        match &self.cause {
            Cause::Io(error) => Some(error),
            Cause::Content(_) => None,
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} {}: ", self.action, self.path.display())?;
        match &self.cause {
            Cause::Io(error) => error.fmt(f),
            Cause::Content(cause) => cause.fmt(f),
        }
    }
}

impl core::error::Error for FileError {}
