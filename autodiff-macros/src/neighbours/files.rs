//! Finding and reading the files. Each is scanned once for each run of the compiler.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::SystemTime;

use autodiff_facts::command_line::COMMAND_LINE;
use proc_macro2::{Ident, Span};

use super::scan::{Declaration, Keyword, scan};

/// The declarations of a file or a crate.
#[derive(Default)]
pub struct Index {
    by_name: HashMap<String, Vec<Rc<Declaration>>>,
    by_keyword: HashMap<Keyword, Vec<Rc<Declaration>>>,
}

impl Index {
    fn new(declarations: impl Iterator<Item = Rc<Declaration>>) -> Rc<Self> {
        let mut index = Self::default();
        for it in declarations {
            index
                .by_name
                .entry(it.name.clone())
                .or_default()
                .push(it.clone());
            index.by_keyword.entry(it.keyword).or_default().push(it);
        }
        Rc::new(index)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Rc<Declaration>> + use<'_> {
        self.by_name.get(name).into_iter().flatten()
    }

    pub fn all(&self, keyword: Keyword) -> impl Iterator<Item = &Rc<Declaration>> {
        self.by_keyword.get(&keyword).into_iter().flatten()
    }
}

/// A file, with the time of its last change if an editor may be making more.
type Version = (PathBuf, Option<SystemTime>);

static CRATE_FILES: LazyLock<HashSet<PathBuf>> = LazyLock::new(crate_files);
static ROOT: LazyLock<Option<&Path>> = LazyLock::new(|| {
    let mut arguments = COMMAND_LINE.0.iter();
    arguments.find(|it| it.ends_with(".rs")).map(Path::new)
});

thread_local! {
    static BY_FILE: RefCell<HashMap<Version, Rc<Index>>> = RefCell::default();
    static WHOLE_CRATE: Rc<Index> = {
        let files: Vec<_> = CRATE_FILES.iter().map(|file| in_file(file)).collect();
        Index::new(files.iter().flat_map(|file| file.by_name.values().flatten().cloned()))
    };
}

/// That of the file which the attribute is in.
pub fn own_file() -> Rc<Index> {
    let file = Span::call_site().local_file();
    file.map_or_else(Rc::default, |file| in_file(&file))
}

/// That of the whole crate, or of the attribute's file if that lies apart.
pub fn whole_crate() -> Rc<Index> {
    match Span::call_site().local_file() {
        Some(file) if CRATE_FILES.contains(&file) => WHOLE_CRATE.with(Rc::clone),
        _ => own_file(),
    }
}

/// The items of this name, but for macros and members. Those of the attribute's own file hide the others.
pub fn items_named(name: &str) -> Vec<Rc<Declaration>> {
    let among = |index: Rc<Index>| -> Vec<_> {
        let is_item = |it: &&Rc<Declaration>| !it.is_in_impl && it.keyword != Keyword::Macro;
        index.named(name).filter(is_item).cloned().collect()
    };
    let near = among(own_file());
    if near.is_empty() && !is_imported_from_afar(name) {
        among(whole_crate())
    } else {
        near
    }
}

/// The functions and methods of this name.
pub fn functions(name: &Ident) -> Vec<Rc<Declaration>> {
    let all = whole_crate();
    let namesakes = all.named(&name.to_string());
    namesakes
        .filter(|it| it.keyword == Keyword::Fn)
        .cloned()
        .collect()
}

/// Whether the attribute's file imports the name from another crate.
pub fn is_imported_from_afar(name: &str) -> bool {
    let is_module = |word: &str| {
        matches!(word, "crate" | "self" | "super")
            || whole_crate()
                .named(word)
                .any(|it| it.keyword == Keyword::Mod)
    };
    own_file()
        .all(Keyword::Use)
        .any(|it| it.mentions(name) && it.root != name && !is_module(&it.root))
}

fn in_file(file: &Path) -> Rc<Index> {
    let read = || {
        let text = fs::read_to_string(file).unwrap_or_default();
        Index::new(scan(&text).into_iter().map(Rc::new))
    };
    let changed = ROOT
        .is_none()
        .then(|| fs::metadata(file).ok()?.modified().ok());
    let version = (file.to_owned(), changed.flatten());
    BY_FILE.with_borrow_mut(|known| known.entry(version).or_insert_with(read).clone())
}

/// A root with another name than these shares its folder with other crates.
fn crate_files() -> HashSet<PathBuf> {
    let mut files = HashSet::new();
    match *ROOT {
        Some(root) if root.ends_with("lib.rs") || root.ends_with("main.rs") => {
            add_files(root.parent().unwrap_or(root), &mut files);
        }
        root => files.extend(root.map(Path::to_owned)),
    }
    files
}

fn add_files(folder: &Path, files: &mut HashSet<PathBuf>) {
    for entry in fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        let path = folder.join(entry.file_name());
        if entry.file_type().is_ok_and(|it| it.is_dir()) && entry.file_name() != "target" {
            add_files(&path, files);
        } else if path.extension().is_some_and(|it| it == "rs") {
            files.insert(path);
        }
    }
}
