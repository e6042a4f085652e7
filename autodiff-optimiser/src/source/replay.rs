//! Asks rustc for the type of a literal that has no suffix.
//!
//! Each such literal gets a tag as its suffix before it is parsed. A *replay* is a function's body in a
//! closure that never runs, with the literals in question passed through witnesses of their types.

use std::collections::BTreeSet;

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, FnArg, ImplItem, Item, Lit, ReceiverKind};

use super::{Entry, words};

/// Counts on from `count`.
pub fn tagged(tokens: TokenStream, entry: usize, count: &mut usize) -> TokenStream {
    let (mut dots, mut is_joint) = (0, false);
    let tag = |token: TokenTree| {
        let is_member = dots == 1;
        (dots, is_joint) = match &token {
            TokenTree::Punct(mark) if mark.as_char() == '.' => (
                if is_joint { 2 } else { 1 },
                mark.spacing() == Spacing::Joint,
            ),
            _ => (0, false),
        };
        match &token {
            TokenTree::Group(group) => {
                let mut own = Group::new(group.delimiter(), tagged(group.stream(), entry, count));
                own.set_span(group.span());
                own.into()
            }
            TokenTree::Literal(literal)
                if !is_member && number_suffix(&token).as_deref() == Some("") =>
            {
                *count += 1;
                let digits = literal.to_string();
                let zero = if digits.ends_with('.') { "0" } else { "" };
                let text = format!("{digits}{zero}n{entry}n{count}n");
                text.parse().map_or(token, TokenTree::Literal)
            }
            _ => token,
        }
    };
    tokens.into_iter().map(tag).collect()
}

/// The entry that has a literal with this suffix.
pub fn entry_of(tag: &str) -> Option<usize> {
    tag.strip_prefix('n')?.split('n').next()?.parse().ok()
}

fn number_suffix(token: &TokenTree) -> Option<String> {
    match token {
        TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
            number @ (Lit::Int(_) | Lit::Float(_)) => Some(number.suffix().to_owned()),
            _ => None,
        },
        _ => None,
    }
}

/// A constant expression: whether each of `tags`, which are all in `item`, is an `i32` or an `f64`.
/// `None` if one lies where no closure can stand for its function.
pub fn replay(entry: &Entry, tags: &BTreeSet<&str>) -> Option<TokenStream> {
    let item = &entry.tagged()?;
    let constant: syn::ItemFn;
    let (functions, owner) = match item {
        Item::Const(syn::ItemConst { ty, expr, .. }) => {
            constant = syn::parse2(quote!(fn value() -> #ty { #expr })).ok()?;
            (vec![(&constant.sig, &*constant.block)], None)
        }
        Item::Fn(function) => (vec![(&function.sig, &*function.block)], None),
        Item::Impl(block) if block.generics.params.is_empty() => {
            let methods = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(method) => Some((&method.sig, &method.block)),
                _ => None,
            });
            let syn::Type::Path(owner) = &*block.self_ty else {
                return None;
            };
            (methods.collect(), Some(owner.path.get_ident()?))
        }
        _ => return None,
    };
    let is_asked = |(_, body): &(_, &syn::Block)| mentions(body, tags);
    let closures = functions
        .into_iter()
        .filter(is_asked)
        .map(|(signature, body)| closure(signature, body, tags));
    let closures: TokenStream = closures.collect::<Option<_>>()?;
    let text = closures.to_string();
    // Only inside its impl does `Self::Name` find a trait's item.
    let own_trait = match item {
        Item::Impl(block) => block.trait_.as_ref().map(|(path, _)| path),
        _ => None,
    };
    let names_own_item = own_trait.is_some() && text.replace(' ', "").contains("Self::");
    if names_own_item || text.contains("{self") || !tags.iter().all(|tag| text.contains(tag)) {
        return None;
    }
    let closures = rewritten(closures, tags, owner);
    let witnesses: Vec<_> = tags.iter().map(|tag| format_ident!("__{tag}")).collect();
    let import = own_trait.map(|path| {
        let (root, names) = (
            path.leading_colon,
            path.segments.iter().map(|own| &own.ident),
        );
        quote!(use #root #(#names)::* as _;)
    });
    Some(quote!({
        #import
        #(let #witnesses = __f::Inferred::new();)*
        #closures
        true #(&& #witnesses.is_default())*
    }))
}

fn mentions(code: &impl ToTokens, tags: &BTreeSet<&str>) -> bool {
    let text = code.to_token_stream().to_string();
    tags.iter().any(|tag| text.contains(tag))
}

fn closure(
    signature: &syn::Signature,
    body: &syn::Block,
    tags: &BTreeSet<&str>,
) -> Option<TokenStream> {
    let mut items = Noncapturing::default();
    items.visit_block(body);
    let is_opaque = words(signature.to_token_stream())
        .iter()
        .any(|word| word == "impl");
    let has_own_self = words(items.0.clone()).iter().any(|word| word == "self");
    if mentions(&items.0, tags)
        || has_own_self
        || is_opaque
        || !signature.generics.params.is_empty()
    {
        return None;
    }
    let parameter = |input: &FnArg| match input {
        FnArg::Typed(typed) => Some(typed.to_token_stream()),
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Value => Some(quote!(mut self: Self)),
            ReceiverKind::Reference(_, _, mutability) => Some(quote!(self: &#mutability Self)),
            _ => None,
        },
    };
    let parameters: Vec<_> = signature
        .inputs
        .iter()
        .map(parameter)
        .collect::<Option<_>>()?;
    let output = match &signature.output {
        syn::ReturnType::Default => quote!(-> ()),
        written => written.to_token_stream(),
    };
    // What cannot be reached has its types checked, but not its borrows.
    Some(quote!(let _ = |#(#parameters),*| #output { loop {} #body };))
}

pub fn untagged(tokens: TokenStream) -> TokenStream {
    rewritten(tokens, &BTreeSet::new(), None)
}

/// Takes the tags off again, and names `self` and `Self` as a closure can.
fn rewritten(
    tokens: TokenStream,
    tags: &BTreeSet<&str>,
    owner: Option<&syn::Ident>,
) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let begins_path = |at: usize| matches!(&tokens[at + 1..], [TokenTree::Punct(a), TokenTree::Punct(b), ..] if a.as_char() == ':' && b.as_char() == ':');
    let rewrite = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), rewritten(group.stream(), tags, owner)).to_token_stream()
        }
        TokenTree::Ident(name) if name == "self" && !begins_path(at) => quote!(__self),
        TokenTree::Ident(name) if name == "Self" && owner.is_some() => quote!(#owner),
        _ if let Some(tag) = number_suffix(token).filter(|tag| entry_of(tag).is_some()) => {
            let digits = token
                .to_string()
                .replace(&tag, "")
                .parse::<TokenStream>()
                .ok();
            let witness = format_ident!("__{tag}");
            if tags.contains(&*tag) {
                quote!(#witness.of(#digits))
            } else {
                quote!(#digits)
            }
        }
        _ => token.to_token_stream(),
    };
    tokens.iter().enumerate().map(rewrite).collect()
}

/// The code that must not mention a witness: items, and closures that may be coerced to function pointers.
#[derive(Default)]
struct Noncapturing(TokenStream);

impl Noncapturing {
    /// A closure that is an argument keeps its own type.
    fn visit_alone(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(closure) => self.visit_expr(&closure.body),
            other => self.visit_expr(other),
        }
    }
}

impl Visit<'_> for Noncapturing {
    fn visit_item(&mut self, item: &Item) {
        item.to_tokens(&mut self.0);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let (callee, args) = match expr {
            Expr::Closure(closure) => return closure.to_tokens(&mut self.0),
            Expr::Call(call) => (&call.func, &call.args),
            Expr::MethodCall(call) => (&call.receiver, &call.args),
            other => return visit::visit_expr(self, other),
        };
        self.visit_expr(callee);
        args.iter().for_each(|arg| self.visit_alone(arg));
    }
}
