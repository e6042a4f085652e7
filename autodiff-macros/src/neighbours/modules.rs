//! Paths among the crate's modules.

use std::rc::Rc;

use proc_macro2::Span;
use syn::{Ident, Path, UseTree};

use super::files::{functions, is_imported_from_afar, module_of, own_file, whole_crate};
use super::scan::{Declaration, Keyword};

/// The module of the item that has the attribute.
pub fn own_module() -> Option<Vec<String>> {
    let (file, line) = (own_file(), Span::call_site().start().line);
    let items = [Keyword::Fn, Keyword::Impl, Keyword::Trait]
        .into_iter()
        .flat_map(|it| file.all(it));
    items
        .filter(|it| it.line >= line)
        .min_by_key(|it| it.line)
        .map(module_of)
}

/// The path from there to `name` in the module of `beside`.
pub fn path_to(beside: &Rc<Declaration>, name: &str, span: Span) -> Option<Path> {
    let (from, to) = (own_module()?, module_of(beside));
    let common = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("super", from.len() - common);
    let words = ["self"]
        .into_iter()
        .chain(up)
        .chain(to[common..].iter().map(|it| &**it));
    let segments = words
        .chain([name])
        .map(|word| syn::PathSegment::from(Ident::new(word, span)));
    Some(Path {
        leading_colon: None,
        segments: segments.collect(),
    })
}

/// An annotated function that is imported where a module has its name, and so hides its twin.
pub struct BesideModule {
    function: Rc<Declaration>,
    /// Whether an import lists it, and would then clash with the module if it brought the twin.
    pub is_listed: bool,
    /// Whether it is declared there.
    pub is_in_parent: bool,
}

impl BesideModule {
    pub fn named(name: &Ident) -> Option<Self> {
        let (text, all) = (name.to_string(), whole_crate());
        let modules = all.named(&text).filter(|it| it.keyword == Keyword::Mod);
        let parents = Vec::from_iter(modules.map(module_of));
        if parents.is_empty() {
            return None;
        }
        let mut free = functions(name).into_iter().filter(|it| !it.is_nested);
        let function = free
            .next()
            .filter(|it| it.is_annotated && !it.is_in_macro && free.next().is_none())?;
        let imports = (all.all(Keyword::Use))
            .filter(|it| it.mentions(&text) && parents.contains(&module_of(it)));
        let imports = Vec::from_iter(imports.filter_map(|it| {
            syn::parse_str::<syn::ItemUse>(&format!("{};", it.text.trim_end_matches(';'))).ok()
        }));
        let is_listed = imports.iter().any(|it| lists(&it.tree, name));
        let is_in_parent = parents.contains(&module_of(&function));
        (!imports.is_empty() || is_in_parent).then_some(Self {
            function,
            is_listed,
            is_in_parent,
        })
    }

    pub fn twin(name: &Ident) -> Ident {
        quote::format_ident!("{name}__", span = name.span())
    }

    /// The path of the twin, if `written` may name such a function.
    pub fn twin_of(written: &Path) -> Option<Path> {
        let (first, name) = (
            &written.segments.first()?.ident,
            &written.segments.last()?.ident,
        );
        let found = Self::named(name)?;
        let is_near = ["crate", "self", "super"].iter().any(|it| first == it)
            || whole_crate().named(&first.to_string()).next().is_some()
                && !is_imported_from_afar(&first.to_string());
        path_to(&found.function, &Self::twin(name).to_string(), name.span()).filter(|_| is_near)
    }
}

fn lists(tree: &UseTree, name: &Ident) -> bool {
    match tree {
        UseTree::Path(path) => lists(&path.tree, name),
        UseTree::Name(leaf) => leaf.ident == *name,
        UseTree::Group(group) => group.items.iter().any(|it| lists(it, name)),
        UseTree::Rename(_) | UseTree::Glob(_) => false,
    }
}
