//! The calls that may be of getters. If one turns out to be, its result is a pointer into its argument.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Expr;

use crate::analyse::outline::Outline;
use crate::ir::{Call, Callee, Function, Place, Step, Stmt, Ty, Var, VarId, Vars, View};

#[derive(Clone)]
pub struct Getter {
    /// The result, or what it holds.
    pub place: Place,
    /// The same, in the shadow of the first argument.
    pub target: Place,
    pub view: View,
    pub lens: VarId,
    /// The call as the user wrote it.
    pub plain: TokenStream,
}

/// By their results. Only speed depends on the choice: each costs some code, and may spare a copy.
pub fn find(function: &Function, outline: &Outline, vars: &mut Vars) -> BTreeMap<VarId, Getter> {
    let mut uses: BTreeMap<VarId, Vec<(&Stmt, &Place)>> = BTreeMap::new();
    let mut used_in_loops = BTreeSet::new();
    for (position, stmt) in outline.stmts.iter().enumerate() {
        for place in stmt.accesses().0 {
            uses.entry(place.root).or_default().push((stmt, place));
            used_in_loops.extend(
                outline
                    .loops_within(place.root, position)
                    .map(|_| place.root),
            );
        }
    }
    let is_sequence = |var: &&Var| var.ty.is_sequence();
    let aliases = vars
        .all()
        .map(|(_, var)| var)
        .filter(is_sequence)
        .filter_map(|var| var.alias.as_ref());
    let sequences: BTreeSet<_> = aliases
        .filter(|place| place.path.is_empty())
        .map(|place| place.root)
        .collect();
    let mut getters = BTreeMap::new();
    // Last first, since a getter may be called on the result of another.
    for (position, stmt) in outline.stmts.iter().enumerate().rev() {
        let Stmt::Call(call) = stmt else { continue };
        let (Some(uses), Some(lender)) = (uses.get(&call.result), lender(call, vars)) else {
            continue;
        };
        let ty = &vars[call.result].ty;
        let is_payload = !ty.is_sequence()
            && !sequences.contains(&call.result)
            && uses
                .iter()
                .all(|(_, place)| place.path.first() == Some(&Step::PAYLOAD));
        let takes_part = |(user, place): &(&Stmt, &Place)| {
            let path = &place.path[usize::from(is_payload)..];
            let has_only_lender = call.args[1..].iter().all(|arg| arg.shadow.is_none());
            path.iter().any(|step| match step {
                Step::Field(name) => has_only_lender && name.parse::<usize>().is_err(),
                Step::Variant(_) => false,
                Step::Index(_) | Step::Range(..) | Step::Located(_) => true,
            }) || match user {
                Stmt::Call(user) => getters.contains_key(&user.result) || may_look_up(user, vars),
                Stmt::Flow(flow) => {
                    flow.to.is_large_reference(vars)
                        || is_payload && ty.is_unknown() && !flow.to.ty(vars).is_float()
                }
                _ => false,
            }
        };
        // A free function mostly computes its result, and a loop over that outweighs one copy.
        let is_made_once = matches!(call.callee, Callee::Function(_))
            && used_in_loops.contains(&call.result)
            && outline.loops_around(position).count() == 0;
        if call.result == function.result
            || is_made_once
            || !matches!(ty, Ty::Unknown | Ty::Shared(_) | Ty::Optional(_))
            || !uses.iter().any(takes_part)
        {
            continue;
        }
        let (lens, view) = View::of(call, is_payload, vars);
        let (span, args) = (call.span, &view.args);
        let plain = match &call.callee {
            Callee::Function(path) => quote_spanned!(span=> #path(#(#args),*)),
            Callee::Method { name, .. } => {
                let (receiver, args) = (&args[0], &args[1..]);
                quote_spanned!(span=> #receiver.#name(#(#args),*))
            }
            _ => unreachable!("no other callee has a lender"),
        };
        let getter = Getter {
            place: Place::from(call.result).along(is_payload.then_some(Step::PAYLOAD).as_slice()),
            target: lender.clone().then(Step::Located(lens)),
            view,
            lens,
            plain,
        };
        getters.insert(call.result, getter);
    }
    getters
}

/// The shadow of the first argument, if the call can be asked for a view: all of its arguments are borrowed again.
pub fn lender<'c>(call: &'c Call, vars: &Vars) -> Option<&'c Place> {
    let args = call
        .plain_arguments()?
        .into_iter()
        .map(|code| syn::parse2(code.clone()).ok());
    let args: Vec<Expr> = args.collect::<Option<_>>()?;
    let (first, rest) = args.split_first()?;
    let suits = match &call.callee {
        Callee::Method {
            name, turbofish, ..
        } => turbofish.is_none() && !crate::ir::is_float_method(name),
        Callee::Function(path) => {
            path.segments
                .iter()
                .all(|segment| segment.arguments.is_none())
                && type_of(first, vars)
                    .is_some_and(|ty| matches!(ty, Ty::Shared(_)) && !ty.is_float())
                && !is_activation(path)
        }
        _ => false,
    };
    let may_be_index = |arg: &Expr| matches!(type_of(arg, vars), Some(Ty::Int | Ty::Unknown));
    call.args[0].shadow.as_ref().filter(|_| {
        suits && !call.tolerant && type_of(first, vars).is_some() && rest.iter().all(may_be_index)
    })
}

/// These cannot be imported, and return no reference.
fn is_activation(path: &syn::Path) -> bool {
    path.get_ident()
        .is_some_and(|name| crate::words::among(&name.to_string(), "relu sigmoid softplus"))
}

/// What is known of the type of a place, a borrow or an integer. `None` for what would move something.
fn type_of(code: &Expr, vars: &Vars) -> Option<Ty> {
    match code {
        Expr::Paren(inner) => type_of(&inner.expr, vars),
        Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Int(_)).then_some(Ty::Int),
        Expr::Path(path) => {
            let var = path.path.get_ident().and_then(|name| vars.named(name));
            Some(var.map_or(Ty::Unknown, |var| var.ty.clone()))
        }
        Expr::Reference(borrow) if borrow.mutability.is_none() => {
            Some(type_of(&borrow.expr, vars)?.borrowed(false))
        }
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. })
        | Expr::Unary(syn::ExprUnary {
            expr: base,
            op: syn::UnOp::Deref(_),
            ..
        }) => type_of(base, vars).map(|_| Ty::Unknown),
        _ => None,
    }
}

/// Whether a call may read just an element of what it is lent.
fn may_look_up(call: &Call, vars: &Vars) -> bool {
    let is_integer = |code: &TokenStream| {
        syn::parse2(code.clone()).is_ok_and(|code| type_of(&code, vars) == Some(Ty::Int))
    };
    match &call.callee {
        Callee::Operator(_) => false,
        Callee::Method { name, .. } if crate::ir::is_float_method(name) => false,
        Callee::Method { name, .. }
            if crate::words::among(&name.to_string(), "len is_empty get first last front back") =>
        {
            true
        }
        _ => call
            .plain_arguments()
            .is_some_and(|args| args.into_iter().any(is_integer)),
    }
}
