//! Finding and reading the files. Each is scanned once for each run of the compiler.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use autodiff_source::{BUILD, Folders};
use proc_macro2::{Ident, Span};

use super::scan::{Declaration, Keyword, scan};

/// The declarations of a file or a crate.
#[derive(Default)]
pub struct Index {
    by_name: HashMap<String, Vec<Rc<Declaration>>>,
    by_keyword: HashMap<Keyword, Vec<Rc<Declaration>>>,
    /// The names of the functions that it chooses among by pointer.
    pub chosen: OnceCell<HashSet<String>>,
    /// For each trait that was asked about, whether its objects carry derivatives.
    pub carriers: RefCell<HashMap<String, bool>>,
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

thread_local! {
    static BY_FILE: RefCell<HashMap<Version, Rc<Index>>> = RefCell::default();
    /// Each with the path of its module.
    static CRATE_FILES: HashMap<PathBuf, Vec<String>> = crate_files();
    static WHOLE_CRATE: Rc<Index> = {
        let files: Vec<_> = CRATE_FILES.with(|all| all.keys().map(|file| in_file(file)).collect());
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
        Some(file) if CRATE_FILES.with(|all| all.contains_key(&file)) => {
            WHOLE_CRATE.with(Rc::clone)
        }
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
    imports_from_afar(&own_file(), name)
}

/// The same for the file where the name is written, which is another if a macro writes the attribute.
pub fn is_written_beside_import(name: &Ident) -> bool {
    let file = name.span().local_file();
    file.is_some_and(|file| imports_from_afar(&in_file(&file), &name.to_string()))
}

fn imports_from_afar(file: &Index, name: &str) -> bool {
    (file.all(Keyword::Use))
        .any(|it| it.mentions(name) && it.root != name && !may_be_own_module(file, &it.root))
}

/// Whether an import that starts with this word may stay in the crate. A module that is named like
/// another crate hides that crate only where it is in scope.
fn may_be_own_module(file: &Index, word: &str) -> bool {
    let declares = |index: &Index| index.named(word).any(|it| it.keyword == Keyword::Mod);
    // In an inline module, `super` is the file itself.
    let is_outer =
        |it: &Declaration| it.root == "crate" || it.root == "super" && it.module.is_none();
    let brings_it = |it: &Rc<Declaration>| {
        it.root != word && it.mentions(word) || is_outer(it) && it.mentions("*")
    };
    matches!(word, "crate" | "self" | "super")
        || declares(file)
        || declares(&whole_crate())
            && (BUILD.edition == 2015 || file.all(Keyword::Use).any(brings_it))
}

fn in_file(file: &Path) -> Rc<Index> {
    let read = || {
        let text = fs::read_to_string(file).unwrap_or_default();
        Index::new(scan(&text).into_iter())
    };
    let changed = (BUILD.crate_root)
        .is_none()
        .then(|| fs::metadata(file).ok()?.modified().ok());
    let version = (file.to_owned(), changed.flatten());
    BY_FILE.with_borrow_mut(|known| known.entry(version).or_insert_with(read).clone())
}

/// Whatever the conditions on their modules.
fn crate_files() -> HashMap<PathBuf, Vec<String>> {
    let root = BUILD.crate_root.iter();
    let mut pending =
        Vec::from_iter(root.map(|root| ((root.clone(), Folders::beside(root)), Vec::new())));
    let mut files = HashMap::new();
    while let Some(((file, folders), module)) = pending.pop() {
        let Ok(Entry::Vacant(unread)) = file.canonicalize().map(|it| files.entry(it)) else {
            continue;
        };
        let index = in_file(&unread.insert((file, module.clone())).0);
        for it in index.all(Keyword::Mod).filter(|it| it.text.ends_with(';')) {
            let folders = folders_at(it, &folders);
            let unconditional = it.paths().next().filter(|_| !it.mentions("cfg_attr"));
            for path in it.paths().map(Some).chain([unconditional]) {
                let inner = [module.clone(), inline_modules(it), vec![it.name.clone()]].concat();
                let found = folders.module_files(&it.name, path).into_iter();
                pending.extend(found.map(|file| (file, inner.clone())));
            }
        }
        let included = index
            .all(Keyword::Include)
            .filter_map(|it| it.text.split('"').nth(1));
        pending.extend(included.map(|path| (folders.included_file(path), module.clone())));
    }
    files.into_values().collect()
}

/// `folders` are those of its file.
fn folders_at(declaration: &Declaration, folders: &Folders) -> Folders {
    match &declaration.module {
        Some(module) => folders_at(module, folders).inside(&module.name, module.paths().next()),
        None => folders.clone(),
    }
}

/// The path of the module that a declaration is in.
pub fn module_of(declaration: &Rc<Declaration>) -> Vec<String> {
    let has_it = |file: &Path| {
        (in_file(file).all(declaration.keyword)).any(|it| Rc::ptr_eq(it, declaration))
    };
    let of_file = CRATE_FILES.with(|all| {
        all.iter()
            .find(|(file, _)| has_it(file))
            .map(|it| it.1.clone())
    });
    [of_file.unwrap_or_default(), inline_modules(declaration)].concat()
}

fn inline_modules(declaration: &Declaration) -> Vec<String> {
    let around = declaration.module.as_ref();
    around.map_or(Vec::new(), |it| {
        [inline_modules(it), vec![it.name.clone()]].concat()
    })
}
