//! What `use` declarations bring into scope.

use syn::{ItemUse, UseTree};

/// A path that begins with `::` has an empty first name.
#[derive(Default)]
pub struct Imports {
    /// The path of one that imports only a type or a module ends with `self`.
    pub names: Vec<(String, Vec<String>)>,
    /// The modules whose every name is imported.
    pub globs: Vec<Vec<String>>,
}

/// Without a last `self`.
pub fn target(path: &[String]) -> &[String] {
    match path {
        [before @ .., last] if last == "self" && !before.is_empty() => before,
        _ => path,
    }
}

impl Imports {
    pub fn add(&mut self, item: &ItemUse) {
        self.add_tree(
            &item.tree,
            Vec::from_iter(item.leading_colon.map(|_| String::new())),
        );
    }

    fn add_tree(&mut self, tree: &UseTree, mut path: Vec<String>) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(&step.tree, path);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_tree(tree, path.clone()));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(renamed) => (&renamed.ident, Some(renamed.rename.to_string())),
        };
        let name = rename
            .or((last != "self").then(|| last.to_string()))
            .or(path.last().cloned());
        path.push(last.to_string());
        self.names.extend(name.map(|name| (name, path)));
    }
}
