//! Writes out as casts the coercions to trait objects that lowering would lose. It gives each branch
//! and each sequence a variable of its own, and no type is expected of that.

use autodiff_source::visit_mut::{self, VisitMut};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, FnArg, Ident, Member, Pat, ReturnType, Type, parse_quote};

use crate::neighbours;
use crate::signature::{Signature, types};

type Items = Punctuated<Expr, syn::Token![,]>;

/// `None` if the crate has no objects that carry derivatives.
pub fn write_out(signature: &Signature, body: &Block) -> Option<Block> {
    let mut body = neighbours::has_carrying_objects().then(|| body.clone())?;
    let output = Some(signature.output.clone());
    tail(&mut body)
        .into_iter()
        .for_each(|it| coerce(it, &signature.output, false));
    Sites { signature, output }.visit_block_mut(&mut body);
    Some(body)
}

/// Finds the expressions whose type is written somewhere, or can only be an object.
struct Sites<'a> {
    signature: &'a Signature,
    /// Of the innermost function or closure.
    output: Option<Type>,
}

impl VisitMut for Sites<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init) {
            coerce(&mut init.expr, &typed.ty, false);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        edit_items(call, |item| self.visit_expr_mut(item));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Closure(closure) => {
                let output = match &closure.output {
                    ReturnType::Type(_, ty) => Some((**ty).clone()),
                    ReturnType::Default => None,
                };
                (output.iter()).for_each(|ty| coerce(&mut closure.body, ty, false));
                let signature = self.signature;
                return Sites { signature, output }.visit_expr_mut(&mut closure.body);
            }
            Expr::Return(jump) if let Some(ty) = &self.output => {
                (jump.expr.iter_mut()).for_each(|value| coerce(value, ty, true));
            }
            Expr::Struct(literal) => self.coerce_fields(literal),
            Expr::Call(call) => coerce_arguments(call),
            _ => coerce_mixed_boxes(expr),
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

impl Sites<'_> {
    fn coerce_fields(&self, literal: &mut syn::ExprStruct) {
        let path = &literal.path;
        let ty = self.signature.without_self(&parse_quote!(#path));
        let declared = types::last_segment(&ty).and_then(|it| neighbours::type_named(&it.ident));
        let Some(syn::Data::Struct(declared)) = declared.map(|it| it.data) else {
            return;
        };
        for field in &mut literal.fields {
            if let Member::Named(name) = &field.member
                && let Some(own) =
                    (declared.fields.iter()).find(|it| it.ident.as_ref() == Some(name))
            {
                coerce(&mut field.expr, &own.ty, false);
            }
        }
    }
}

fn coerce_arguments(call: &mut syn::ExprCall) {
    let Some(callee) = called(call).and_then(|it| neighbours::free_signature(it.get_ident()?))
    else {
        return;
    };
    for (argument, input) in call.args.iter_mut().zip(&callee.inputs) {
        if let FnArg::Typed(input) = input {
            coerce(argument, &input.ty, false);
        }
    }
}

/// Boxes of several implementors of one trait have the same type only as objects.
fn coerce_mixed_boxes(expr: &mut Expr) {
    let (mut pointer, mut held) = (None, Vec::new());
    for_each_alternative(expr, &mut |it| {
        if let Some((path, inner)) = boxed(it) {
            pointer = Some(path);
            held.extend(constructed(inner).cloned());
        }
    });
    held.dedup();
    if held.len() > 1
        && let Some(of) = neighbours::carrying_trait_of(&held)
    {
        let ty = parse_quote!(#pointer<dyn #of>);
        for_each_alternative(expr, &mut |it| coerce(it, &ty, true));
    }
}

/// Visits the items of a sequence, or the values that a branch chooses among.
fn for_each_alternative(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match expr {
        Expr::Array(array) => array.elems.iter_mut().for_each(visit),
        Expr::Macro(call) => edit_items(&mut call.mac, visit),
        Expr::If(_) | Expr::Match(_) => for_each_outcome(expr, visit),
        _ => {}
    }
}

fn for_each_outcome(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    let inner: Vec<&mut Expr> = match expr {
        Expr::If(choice) => {
            let otherwise = choice.else_branch.iter_mut().map(|it| &mut *it.1);
            otherwise.chain(tail(&mut choice.then_branch)).collect()
        }
        Expr::Match(choice) => choice.arms.iter_mut().map(|it| &mut *it.body).collect(),
        Expr::Block(block) => Vec::from_iter(tail(&mut block.block)),
        Expr::Paren(inner) => vec![&mut inner.expr],
        other => return visit(other),
    };
    inner.into_iter().for_each(|it| for_each_outcome(it, visit));
}

/// `expr` has the type `ty`. Unless it `is_among_others`, it is coerced where it stands.
fn coerce(expr: &mut Expr, ty: &Type, is_among_others: bool) {
    if types::find(ty, neighbours::is_carrying_object).is_none() {
        return;
    }
    let is_among_others =
        is_among_others || matches!(expr, Expr::If(_) | Expr::Match(_) | Expr::Block(_));
    let part = match types::bare(ty) {
        Type::Reference(reference) => Some(&*reference.elem),
        Type::Array(array) => Some(&*array.elem),
        Type::Slice(slice) => Some(&*slice.elem),
        other => types::last_segment(other).and_then(|it| types::type_arguments(it).next()),
    };
    let Some(part) = part else { return };
    let is_pointer = neighbours::is_carrying_object(part);
    for_each_outcome(expr, &mut |outcome| match outcome {
        Expr::Reference(_) | Expr::Path(_) | Expr::Call(_) if is_pointer => {
            let may_unsize = !matches!(outcome, Expr::Call(_)) || boxed(outcome).is_some();
            if is_among_others && may_unsize {
                let mut ty = ty.clone();
                types::edit_lifetimes(&mut ty, &mut |it| *it = parse_quote!('_));
                *outcome = parse_quote!(#outcome as #ty);
            }
        }
        Expr::Reference(borrow) => coerce(&mut borrow.expr, part, is_among_others),
        Expr::Array(_) | Expr::Macro(_) => {
            for_each_alternative(outcome, &mut |item| coerce(item, part, true));
        }
        Expr::Call(call)
            if called(call).is_some_and(|it| it.is_ident("Some") || it.is_ident("Ok")) =>
        {
            (call.args.iter_mut()).for_each(|held| coerce(held, part, true));
        }
        _ => {}
    });
}

fn tail(block: &mut Block) -> Option<&mut Expr> {
    match block.stmts.last_mut()? {
        syn::Stmt::Expr(tail, None) => Some(tail),
        _ => None,
    }
}

/// Edits the items of a `vec![a, b]`.
fn edit_items(call: &mut syn::Macro, edit: impl FnMut(&mut Expr)) {
    if call.path.is_ident("vec")
        && let Ok(mut items) = call.parse_body_with(Items::parse_terminated)
    {
        items.iter_mut().for_each(edit);
        call.tokens = items.into_token_stream();
    }
}

fn called(call: &syn::ExprCall) -> Option<&syn::Path> {
    match &*call.func {
        Expr::Path(function) => Some(&function.path),
        _ => None,
    }
}

/// The `Box` and the `value` of `Box::new(value)`, or the same for another of std's pointers.
fn boxed(expr: &Expr) -> Option<(syn::Path, &Expr)> {
    let Expr::Call(call) = expr else { return None };
    let [pointer @ .., new] = &Vec::from_iter(&called(call)?.segments)[..] else {
        return None;
    };
    let owner = pointer.last().filter(|it| it.arguments.is_none())?;
    let is_std = new.ident == "new" && ["Box", "Rc", "Arc"].iter().any(|it| owner.ident == it);
    let value = call.args.first().filter(|_| is_std)?;
    Some((parse_quote!(#(#pointer)::*), value))
}

/// The `T` of `T { .. }`, `T(..)` or `T::new(..)`.
fn constructed(expr: &Expr) -> Option<&Ident> {
    let path = match expr {
        Expr::Struct(literal) => &literal.path,
        Expr::Path(unit) => &unit.path,
        Expr::Call(call) => called(call)?,
        _ => return None,
    };
    let mut names = path.segments.iter().map(|it| &it.ident);
    names.find(|it| neighbours::type_named(it).is_some())
}
