//! Questions that the form of a pattern answers.

use autodiff_source::visit::Visit;
use autodiff_source::visit_mut::{self, VisitMut};
use quote::format_ident;
use syn::{Pat, PatIdent};

use super::paths::{is_capitalised, is_constant};
use crate::ir::Step;
use crate::neighbours;

/// The names in a pattern, constants among them.
pub fn binders(pattern: &Pat) -> Vec<&PatIdent> {
    struct Binders<'a>(Vec<&'a PatIdent>);
    impl<'a> Visit<'a> for Binders<'a> {
        fn visit_pat_ident(&mut self, binder: &'a PatIdent) {
            self.0.push(binder);
            autodiff_source::visit::visit_pat_ident(self, binder);
        }

        fn visit_expr(&mut self, _: &'a syn::Expr) {}
    }
    let mut found = Binders(Vec::new());
    found.visit_pat(pattern);
    found.0
}

pub fn borrows_mutably(pattern: &Pat) -> bool {
    binders(pattern)
        .iter()
        .any(|binder| binder.by_ref.is_some() && binder.mutability.is_some())
}

/// Whether a name in `pattern` is marked `ref`, so that the matched place is not read.
pub fn borrows(pattern: &Pat) -> bool {
    binders(pattern)
        .iter()
        .any(|binder| binder.by_ref.is_some())
}

pub fn is_slice(pattern: &Pat) -> bool {
    match pattern {
        Pat::Guard(syn::PatGuard { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            is_slice(pat)
        }
        other => matches!(other, Pat::Slice(_)),
    }
}

/// Whether `path` may be a variant under a name that is not its own.
fn is_renamed(path: &syn::Path) -> bool {
    let mut names = path.segments.iter().rev().map(|it| &it.ident);
    names.next().is_some_and(neighbours::is_renamed) && !names.next().is_some_and(is_capitalised)
}

/// Whether `path` is taken for a struct. Its [`variant_step`] has rustc confirm that.
pub fn names_struct(path: &syn::Path) -> bool {
    let is_near = || path.segments.len() == 1 || neighbours::starts_near(path);
    let is_own = |name| neighbours::is_struct(name) && is_near();
    path.is_ident("Self") || path.segments.last().is_some_and(|it| is_own(&it.ident))
}

/// Whether `path` may lead to a variant through an import, and not through its enum.
pub fn may_be_imported_variant(path: &syn::Path) -> bool {
    let owner = path.segments.iter().rev().nth(1).map(|it| &it.ident);
    !names_struct(path)
        && !owner.is_some_and(|it| it == "Self" || neighbours::type_named(it).is_some())
}

pub fn variant_step(path: &syn::Path) -> Step {
    match path.segments.last() {
        // A struct's shadow answers to any name, and an enum's only to those of its variants.
        Some(last) if is_renamed(path) => Step::variant(&format_ident!(
            "{}_is_renamed_so_write_the_variants_own_name",
            last.ident
        )),
        Some(last) if names_struct(path) => Step::variant(&format_ident!("struct_{}", last.ident)),
        Some(last) => Step::variant(&last.ident),
        None => Step::Variant(String::new()),
    }
}

/// Whether `path` is std's `Some` or `Ok`.
pub fn holds_payload(path: &syn::Path) -> bool {
    let mut names = path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    matches!(names.next().as_deref(), Some("Some" | "Ok"))
        && matches!(names.next().as_deref(), None | Some("Option" | "Result"))
        && !is_renamed(path)
}

/// The alternatives of a pattern, none of which has an `|` around a name.
pub fn alternatives(pattern: &Pat) -> Vec<Pat> {
    struct Choose(usize, Option<usize>);
    impl VisitMut for Choose {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            let binds = binders(pattern)
                .iter()
                .any(|binder| !is_constant(&binder.ident));
            match pattern {
                _ if self.1.is_some() => {}
                Pat::Or(or) if binds => {
                    self.1 = Some(or.cases.len());
                    *pattern = or.cases[self.0].clone();
                }
                _ => visit_mut::visit_pat_mut(self, pattern),
            }
        }
    }
    let choose = |case| {
        let (mut chosen, mut chooser) = (pattern.clone(), Choose(case, None));
        chooser.visit_pat_mut(&mut chosen);
        (chosen, chooser.1)
    };
    match choose(0).1 {
        Some(cases) => (0..cases)
            .flat_map(|case| alternatives(&choose(case).0))
            .collect(),
        None => vec![pattern.clone()],
    }
}
