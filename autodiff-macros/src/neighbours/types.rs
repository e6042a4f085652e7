//! The crate's structs, enums and constants.

use std::rc::Rc;

use syn::{Ident, Type};

use super::files::{is_imported_from_afar, items_named, module_of, own_file, whole_crate};
use super::modules::own_module;
use super::scan::{Declaration, Keyword};
use crate::ir::Ty;
use crate::signature::types;

/// The one struct or enum of this name.
pub fn type_named(name: &Ident) -> Option<syn::DeriveInput> {
    match &items_named(&name.to_string())[..] {
        [only] if matches!(only.keyword, Keyword::Struct | Keyword::Enum) => {
            syn::parse_str(&only.text).ok()
        }
        _ => None,
    }
}

/// The same, if nothing makes it `Differentiable`.
pub fn underived(name: &Ident) -> Option<syn::DeriveInput> {
    let text = name.to_string();
    let is_derived = |it: &Declaration| it.mentions("Differentiable");
    let by_hand = |it: &Declaration| is_derived(it) && it.mentions(&text);
    let may_hide_it = |import: &Declaration| {
        let is_near = ["crate", "self", "super"].contains(&&*import.root)
            || whole_crate()
                .all(Keyword::Mod)
                .any(|it| it.name == import.root);
        let renames = import.mentions("as");
        import.mentions(&text) && (renames || !is_near)
    };
    if items_named(&text)
        .iter()
        .any(|it| is_derived(it) || it.is_in_macro)
        || own_file().all(Keyword::Use).any(|it| may_hide_it(it))
        || whole_crate()
            .all(Keyword::Use)
            .any(|it| it.text.contains("Differentiable as"))
        || whole_crate().all(Keyword::Impl).any(|it| by_hand(it))
    {
        return None;
    }
    type_named(name)
}

/// Whether the first word of the path seems to name something of the crate's.
pub fn starts_near(path: &syn::Path) -> bool {
    let first = path.segments[0].ident.to_string();
    path.leading_colon.is_none()
        && (["crate", "self", "super", "Self"].contains(&&*first)
            || !items_named(&first).is_empty())
}

/// How many lifetimes the crate's struct, enum or alias at `path` takes. Zero if in doubt.
pub fn lifetime_count(path: &syn::Path) -> usize {
    let Some(name) = path.segments.last().map(|last| last.ident.to_string()) else {
        return 0;
    };
    let [only] = &items_named(&name)[..] else {
        return 0;
    };
    if !only.text.contains('\'') || !starts_near(path) {
        return 0;
    }
    let (file, all, is_bare) = (own_file(), whole_crate(), path.segments.len() == 1);
    let imports = |it: &Rc<Declaration>| it.mentions(&name);
    let may_import = |it: &Rc<Declaration>| {
        let is_near = ["crate", "self", "super"].contains(&&*it.root)
            || all.named(&it.root).any(|it| it.keyword == Keyword::Mod);
        is_near && (imports(it) || it.mentions("*"))
    };
    let is_meant = if file.named(&name).any(|it| !it.is_in_impl) {
        let is_alone = all.named(&name).filter(|it| !it.is_in_impl).count() == 1;
        is_alone || is_bare && !file.all(Keyword::Use).any(imports)
    } else {
        !is_bare || file.all(Keyword::Use).any(may_import)
    };
    let generics = match only.keyword {
        _ if !is_meant => None,
        Keyword::Other => (syn::parse_str::<syn::ItemType>(&only.text).ok()).map(|it| it.generics),
        _ => (syn::parse_str::<syn::DeriveInput>(&only.text).ok()).map(|it| it.generics),
    };
    generics.map_or(0, |it| it.lifetimes().count())
}

/// Whether any struct or enum may have a field of this name.
pub fn has_field(name: &str) -> bool {
    let all = whole_crate();
    let mut types = all.all(Keyword::Struct).chain(all.all(Keyword::Enum));
    types.any(|it| it.mentions(name))
}

/// Whether each struct with a field of this name has a float there.
pub fn is_float_field(name: &Ident) -> bool {
    each_field(
        name,
        |ty| matches!(ty, Type::Path(ty) if ty.path.is_ident("f64") || ty.path.is_ident("f32")),
    )
}

/// The same, for a `HashMap` or a `BTreeMap`.
pub fn is_map_field(name: &Ident) -> bool {
    let (text, all) = (name.to_string(), whole_crate());
    let has_map = |it: &Declaration| it.mentions("HashMap") || it.mentions("BTreeMap");
    all.all(Keyword::Struct)
        .any(|it| has_map(it) && it.mentions(&text))
        && each_field(name, |ty| matches!(Ty::of(ty, &[]).peeled(), Ty::Map(_)))
}

/// The same, for one of the `named` types.
pub fn is_field_of_type(name: &Ident, named: &[Ident]) -> bool {
    each_field(name, |ty| {
        types::last_segment(types::referent(ty)).is_some_and(|it| named.contains(&it.ident))
    })
}

fn each_field(name: &Ident, test: impl Fn(&Type) -> bool) -> bool {
    let (text, all) = (name.to_string(), whole_crate());
    let structs = all.all(Keyword::Struct).filter(|it| it.mentions(&text));
    let fields = structs
        .filter_map(|it| syn::parse_str::<syn::ItemStruct>(&it.text).ok())
        .flat_map(|it| it.fields);
    let types: Vec<_> = fields
        .filter(|it| it.ident.as_ref() == Some(name))
        .map(|it| it.ty)
        .collect();
    !types.is_empty() && types.iter().all(test)
}

/// Whether a capitalised name in a pattern is a symbol of mathematics, such as `T`, `Re` or `K_max`,
/// that no constant or variant has.
pub fn is_symbol(name: &Ident) -> bool {
    let name = name.to_string();
    let stem = name.split('_').next().unwrap_or_default();
    let all = whole_crate();
    // A longer name may well be another crate's variant, which any glob could bring.
    let is_near_glob = |it: &Rc<Declaration>| {
        !it.mentions("*") || ["differentiate", "super", "crate", "self"].contains(&&*it.root)
    };
    let is_letter = stem.chars().skip(1).all(|letter| letter.is_ascii_digit());
    let is_word = stem.contains(char::is_lowercase) && name != "None";
    if !(is_letter || is_word && all.all(Keyword::Use).all(is_near_glob)) {
        return false;
    }
    let may_import = |it: &Declaration| {
        it.mentions("*")
            && !["prelude", "super", "crate"]
                .iter()
                .any(|own| it.mentions(own))
    };
    let may_declare = |it: &Rc<Declaration>| {
        it.mentions("enum") || it.pieces().windows(2).any(|pair| pair == ["const", "$"])
    };
    all.named(&name).next().is_none()
        && !all
            .all(Keyword::Enum)
            .chain(all.all(Keyword::Use))
            .any(|it| it.mentions(&name))
        && !all.all(Keyword::Macro).any(may_declare)
        && !own_file().all(Keyword::Use).any(|it| may_import(it))
}

/// Whether the path up to this segment means a function, a struct or an enum of the crate's, and
/// not a namesake in one of the `others`.
pub fn is_own(path: &syn::Path, segment: usize, others: &[&str]) -> bool {
    let Some(name) = path
        .segments
        .iter()
        .nth(segment)
        .map(|it| it.ident.to_string())
    else {
        return false;
    };
    let (found, file) = (items_named(&name), own_file());
    // What a module declares or imports by name hides what its globs bring.
    let hides_glob = |glob: &Rc<Declaration>| {
        let is_here = |it: &Rc<Declaration>| !it.is_nested && own_module() == Some(module_of(it));
        let mut imports =
            (file.all(Keyword::Use)).filter(|it| it.mentions(&name) && !it.mentions("as"));
        segment == 0
            && (!glob.is_nested && found.iter().any(is_here)
                || is_here(glob) && imports.any(is_here))
    };
    let may_import = |it: &Rc<Declaration>| {
        others.iter().any(|other| it.mentions(other))
            && (it.mentions(&name) || it.mentions("*") && !hides_glob(it))
    };
    let is_near = file.named(&name).any(|it| !it.is_in_impl);
    let scope = if is_near { file.clone() } else { whole_crate() };
    let is_item = |keyword| matches!(keyword, Keyword::Fn | Keyword::Struct | Keyword::Enum);
    (segment == 0 || path.segments[0].ident == "crate")
        && !found.is_empty()
        && found.iter().all(|it| is_item(it.keyword))
        && !is_imported_from_afar(&name)
        && !scope.all(Keyword::Use).any(may_import)
}

/// Whether an enum of the crate's has a variant of this name.
pub fn is_variant(name: &Ident) -> bool {
    let text = name.to_string();
    let has_it = |it: &Rc<Declaration>| match syn::parse_str::<syn::ItemEnum>(&it.text) {
        Ok(item) => item.variants.iter().any(|it| it.ident == *name),
        Err(_) => true,
    };
    let all = whole_crate();
    (all.all(Keyword::Enum).filter(|it| it.mentions(&text))).any(has_it)
}

/// Whether the name seems to mean one of the crate's structs here, and no variant.
pub fn is_struct(name: &Ident) -> bool {
    let text = name.to_string();
    let found = items_named(&text);
    // An alias that has fields is a struct's.
    let is_one = |it: &Rc<Declaration>| {
        it.keyword == Keyword::Struct || it.keyword == Keyword::Other && it.mentions("type")
    };
    let renames = |it: &Rc<Declaration>| it.pieces().windows(2).any(|it| it == ["as", &text]);
    let is_declared =
        !found.is_empty() && found.iter().all(is_one) && !is_imported_from_afar(&text);
    (is_declared || whole_crate().all(Keyword::Use).any(renames)) && !is_variant(name)
}

/// Whether an import may give this name to a variant that is declared under another.
pub fn is_renamed(name: &Ident) -> bool {
    let (name, all) = (name.to_string(), whole_crate());
    let renames = |import: &Rc<Declaration>| {
        let is_struct = |old: &str| {
            all.named(old).any(|it| it.keyword == Keyword::Struct)
                && !all.all(Keyword::Enum).any(|it| it.mentions(old))
        };
        (import.pieces().windows(3)).any(
            |it| matches!(*it, [old, "as", new] if new == name && old != new && !is_struct(old)),
        )
    };
    all.all(Keyword::Use)
        .filter(|it| it.mentions("as") && it.mentions(&name))
        .any(renames)
}

/// Whether the crate may import a variant named `Err` from an enum of its own.
pub fn may_be_own_error() -> bool {
    let all = whole_crate();
    let is_imported = |owner: &Rc<Declaration>| {
        all.all(Keyword::Use)
            .any(|it| it.mentions(&owner.name) && (it.mentions("*") || it.mentions("Err")))
    };
    all.all(Keyword::Enum)
        .filter(|it| it.mentions("Err"))
        .any(is_imported)
}
