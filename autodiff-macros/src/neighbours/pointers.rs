//! The annotated functions that a `fn` pointer may stand for. Only a comparison of addresses tells which.

use std::collections::HashSet;
use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use proc_macro2::Span;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, FnArg, Ident, Path, Token, Type};

use super::files::{Index, functions, module_of, whole_crate};
use super::modules::{own_module, path_to};
use super::scan::{Declaration, Keyword};

pub struct Pointee {
    pub path: Path,
    pub inputs: Vec<Type>,
    /// The type of a pointer to it, without spaces.
    pub pointer: String,
    /// Whether the body at hand names it, or a table that has it.
    pub is_near: bool,
}

/// A scan takes a pointer's type for a function that is named `(`.
fn has_pointer_types() -> bool {
    whole_crate().named("(").any(|it| it.keyword == Keyword::Fn)
}

fn signature(function: &Declaration) -> Option<syn::Signature> {
    let parsed = syn::parse_str::<syn::ItemFn>(&format!("{}}}", function.text));
    parsed.ok().map(|it| it.sig)
}

fn inputs(signature: &syn::Signature) -> Vec<Type> {
    let ty = |input: &FnArg| match input {
        FnArg::Typed(typed) => Some((*typed.ty).clone()),
        FnArg::Receiver(_) => None,
    };
    signature.inputs.iter().filter_map(ty).collect()
}

fn pointer_to(signature: &syn::Signature) -> String {
    let (inputs, output) = (inputs(signature), &signature.output);
    quote::quote!(fn(#(#inputs),*) #output)
        .to_string()
        .replace(' ', "")
}

/// Whether the second of three pieces is used as a value.
fn is_value(around: &[&str]) -> bool {
    !matches!(around[0], "." | "fn" | "let") && !matches!(around[2], "(" | ":" | ".")
}

fn names_as_value(pieces: &[&str], name: &str) -> bool {
    pieces.windows(3).any(|it| it[1] == name && is_value(it))
}

/// Whether a pointer may stand for this function, which then gets an address that no other has.
pub fn is_pointed_to(function: &syn::Signature) -> bool {
    let all = whole_crate();
    let chosen = all.chosen.get_or_init(|| chosen_functions(&all));
    chosen.contains(&function.ident.to_string()) || is_kept(function)
}

/// The annotated functions that a table or an annotated body names, other than to call them or hand them to a call.
fn chosen_functions(all: &Index) -> HashSet<String> {
    let annotated = || all.all(Keyword::Fn).filter(|it| it.is_annotated);
    let names =
        HashSet::<&str>::from_iter(annotated().filter(|it| !it.is_nested).map(|it| &*it.name));
    let mut chosen = HashSet::new();
    for user in annotated().chain(all.all(Keyword::Other)) {
        let pieces = user.pieces();
        // A scan takes a `const` parameter for a constant.
        let is_parameter = |it: &[&str]| matches!(it, ["<" | ",", "const"]);
        if user.keyword == Keyword::Other && pieces.windows(2).any(is_parameter) {
            continue;
        }
        let mut values =
            Vec::from_iter(pieces.windows(3).filter(|it| is_value(it)).map(|it| it[1]));
        values.retain(|it| names.contains(it));
        let has_pointers =
            user.keyword == Keyword::Other || pieces.windows(2).any(|it| it == ["fn", "("]);
        if !values.is_empty() && !has_pointers {
            let mut choices = Choices::default();
            if let Ok(function) = syn::parse_str(&format!(
                "{}{}",
                user.text,
                user.body.get(1..).unwrap_or_default()
            )) {
                choices.visit_item_fn(&function);
            }
            values.retain(|it| choices.named.contains(*it) && !choices.bound.contains(*it));
        }
        chosen.extend(values.into_iter().map(String::from));
    }
    chosen
}

#[derive(Default)]
struct Choices {
    named: HashSet<String>,
    bound: HashSet<String>,
}

impl Choices {
    fn visit_operands<'a>(&mut self, operands: impl IntoIterator<Item = &'a Expr>) {
        for operand in operands {
            match operand {
                Expr::Path(_) => {}
                Expr::Reference(borrow) => self.visit_operands([&*borrow.expr]),
                _ => self.visit_expr(operand),
            }
        }
    }
}

impl Visit<'_> for Choices {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(it) => {
                (self.named).extend(it.path.segments.last().map(|it| it.ident.to_string()))
            }
            Expr::Call(it) => self.visit_operands(it.args.iter().chain([&*it.func])),
            Expr::MethodCall(it) => self.visit_operands(it.args.iter().chain([&*it.receiver])),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let items = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        items.iter().flatten().for_each(|it| self.visit_expr(it));
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.insert(pattern.ident.to_string());
    }
}

/// Whether the crate keeps or returns pointers of this function's type, and names it without calling it.
fn is_kept(function: &syn::Signature) -> bool {
    if !has_pointer_types() {
        return false;
    }
    let (all, pointer, name) = (
        whole_crate(),
        pointer_to(function),
        function.ident.to_string(),
    );
    let having = |keyword, part: &str| {
        (all.all(keyword))
            .any(|it| it.mentions("fn") && it.text.replace(char::is_whitespace, "").contains(part))
    };
    let is_kept = [Keyword::Other, Keyword::Struct, Keyword::Enum]
        .into_iter()
        .any(|it| having(it, &pointer))
        || having(Keyword::Fn, &format!("->{pointer}"));
    let mut users = all.all(Keyword::Other).chain(all.all(Keyword::Fn));
    is_kept
        && users.any(|it| {
            (it.mentions(&name) || it.body.contains(&name)) && names_as_value(&it.pieces(), &name)
        })
}

/// Those with this many parameters that `body` can name.
pub fn pointees(arity: usize, body: &syn::Block, span: Span) -> Vec<Pointee> {
    let (all, here) = (whole_crate(), own_module().unwrap_or_default());
    let text = body.to_token_stream().to_string();
    let own = super::scan::pieces(&text);
    let tables = Vec::from_iter(
        all.all(Keyword::Other)
            .filter(|it| own.contains(&&*it.name)),
    );
    let pointee = |function: &Rc<Declaration>| {
        let signature = signature(function)
            .filter(|it| it.inputs.len() == arity && it.generics.params.is_empty())?;
        let is_near = names_as_value(&own, &function.name)
            || tables
                .iter()
                .any(|it| names_as_value(&it.pieces(), &function.name));
        let is_visible = function.mentions("pub") || here.starts_with(&module_of(function));
        (is_visible && is_pointed_to(&signature)).then_some(())?;
        Some(Pointee {
            path: path_to(function, &function.name, span)?,
            inputs: inputs(&signature),
            pointer: pointer_to(&signature),
            is_near,
        })
    };
    let free = (all.all(Keyword::Fn))
        .filter(|it| it.is_annotated && !it.is_nested && !it.is_in_macro && !it.mentions("cfg"));
    let mut found = Vec::from_iter(free.filter_map(pointee));
    found.sort_by_cached_key(|it| it.path.to_token_stream().to_string());
    found
}

/// The position and the arity of each parameter that is a pointer, in the one annotated function of this name.
pub fn pointer_parameters(name: &Ident) -> Vec<(usize, usize)> {
    let found = if has_pointer_types() {
        functions(name)
    } else {
        Vec::new()
    };
    let [only] = &found[..] else {
        return Vec::new();
    };
    let inputs = signature(only)
        .filter(|_| only.is_annotated)
        .map_or(Vec::new(), |it| inputs(&it));
    let pointer = |(position, ty)| match ty {
        Type::FnPtr(pointer) => Some((position, pointer.inputs.len())),
        _ => None,
    };
    inputs.into_iter().enumerate().filter_map(pointer).collect()
}
