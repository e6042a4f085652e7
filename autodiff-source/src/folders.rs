//! Where rustc looks for the files that `mod` and `include!` name.

use std::path::{Path, PathBuf};

/// Those in force at one place in a file.
#[derive(Clone)]
pub struct Folders {
    /// Of the file itself, for `include!`.
    own: PathBuf,
    /// For `#[path]`.
    paths: PathBuf,
    children: PathBuf,
}

impl Folders {
    /// In a file whose modules lie beside it, as those of a crate's root do.
    pub fn beside(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        Self {
            own: folder.to_owned(),
            paths: folder.to_owned(),
            children: folder.to_owned(),
        }
    }

    /// In a file whose modules lie in a folder of its name.
    pub fn below(file: &Path) -> Self {
        Self {
            children: file.with_extension(""),
            ..Self::beside(file)
        }
    }

    /// Inside `mod name { .. }`, which may have a `#[path]`.
    pub fn inside(&self, name: &str, path: Option<&str>) -> Self {
        let folder = path.map_or_else(|| self.child(name), |path| self.paths.join(path));
        Self {
            own: self.own.clone(),
            paths: folder.clone(),
            children: folder,
        }
    }

    /// The files that `mod name;` may mean, each with the folders in force there.
    pub fn module_files(&self, name: &str, path: Option<&str>) -> Vec<(PathBuf, Self)> {
        let child = self.child(name);
        match path {
            Some(path) => vec![with(self.paths.join(path), Self::beside)],
            None => vec![
                with(child.with_extension("rs"), Self::below),
                with(child.join("mod.rs"), Self::beside),
            ],
        }
    }

    /// The same for `include!(path)`.
    pub fn included_file(&self, path: &str) -> (PathBuf, Self) {
        with(self.own.join(path), Self::beside)
    }

    fn child(&self, name: &str) -> PathBuf {
        self.children.join(name.trim_start_matches("r#"))
    }
}

fn with(file: PathBuf, folders: fn(&Path) -> Folders) -> (PathBuf, Folders) {
    let folders = folders(&file);
    (file, folders)
}
