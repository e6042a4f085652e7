//! The crate's `macro_rules!`.

use std::rc::Rc;

use proc_macro2::TokenStream;
use syn::Ident;

use super::files::{
    is_imported_from_afar, is_written_beside_import, module_of, own_file, whole_crate,
};
use super::modules::own_module;
use super::scan::{Declaration, Keyword};
use crate::known::StdMacro;

/// The name in `name!` or `crate::name!`.
pub fn macro_name(path: &syn::Path) -> Option<&Ident> {
    match Vec::from_iter(&path.segments)[..] {
        [only] => Some(&only.ident),
        [root, last] if root.ident == "crate" => Some(&last.ident),
        _ => None,
    }
}

/// The rules of the macro that a call of this name must mean.
pub fn own_macro(name: &Ident) -> Option<TokenStream> {
    let (text, all) = (name.to_string(), whole_crate());
    let mut namesakes = all.named(&text).filter(|it| it.keyword == Keyword::Macro);
    let (only, None) = (namesakes.next()?, namesakes.next()) else {
        return None;
    };
    let is_own = own_file().named(&text).any(|it| Rc::ptr_eq(it, only));
    let is_in_scope = match is_own {
        true => {
            only.line < name.span().start().line
                || only.line < proc_macro2::Span::call_site().start().line
        }
        // Another crate's macros could have the name, or those of a module that a macro declares.
        false => {
            (!all.all(Keyword::Extern).any(|it| it.mentions("macro_use"))
                || is_passed_on_to_here(only))
                && all.named("$").all(|it| it.keyword != Keyword::Mod)
        }
    };
    let item = syn::parse_str::<syn::ItemMacro>(&only.text).ok()?;
    let is_conditional = item.attrs.iter().any(|it| it.path().is_ident("cfg"));
    let is_std = StdMacro::named(&text).is_some();
    let is_imported = is_imported_from_afar(&text) || is_written_beside_import(name);
    (is_in_scope && !only.is_nested && !is_conditional && !is_std && !is_imported)
        .then_some(item.mac.tokens)
}

/// Whether each module around a macro passes it on with `#[macro_use]`, up to one that has the
/// attribute's module later on. It then hides the macros of other crates.
fn is_passed_on_to_here(declaration: &Rc<Declaration>) -> bool {
    let (all, from) = (whole_crate(), module_of(declaration));
    let Some(to) = own_module() else {
        return false;
    };
    let module = |path: &[String], depth: usize| {
        let is_it =
            |it: &&Rc<Declaration>| it.keyword == Keyword::Mod && module_of(it) == path[..depth];
        match Vec::from_iter(all.named(path.get(depth)?).filter(is_it))[..] {
            [only] if !only.text.contains("cfg") => Some(only.clone()),
            _ => None,
        }
    };
    let common = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let start = module(&from, common).map_or(declaration.line, |it| it.line);
    (common..from.len())
        .all(|depth| module(&from, depth).is_some_and(|it| it.mentions("macro_use")))
        && module(&to, common).is_some_and(|it| start < it.line)
}
