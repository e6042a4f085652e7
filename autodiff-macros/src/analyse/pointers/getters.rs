//! The calls that may be of getters. If one turns out to be, its result is a pointer into its argument.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::quote_spanned;

use crate::analyse::numbering::Numbering;
use crate::ir::{
    Call, Callee, Function, Place, Step, Stmt, Ty, Var, VarId, Vars, View, lender_of, type_of,
};
use crate::known;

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
pub fn find(
    function: &Function,
    numbering: &Numbering,
    vars: &mut Vars,
) -> BTreeMap<VarId, Getter> {
    let mut uses: BTreeMap<VarId, Vec<(&Stmt, &Place)>> = BTreeMap::new();
    let mut used_in_loops = BTreeSet::new();
    for (position, stmt) in numbering.stmts.iter().enumerate() {
        for place in stmt.accesses().0 {
            uses.entry(place.root).or_default().push((stmt, place));
            used_in_loops.extend(
                numbering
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
    for (position, stmt) in numbering.stmts.iter().enumerate().rev() {
        let Stmt::Call(call) = stmt else { continue };
        let (Some(uses), Some(lender)) = (uses.get(&call.result), lender_of(call, vars)) else {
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
            && numbering.loops_around(position).count() == 0;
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

/// Whether a call may read just an element of what it is lent.
fn may_look_up(call: &Call, vars: &Vars) -> bool {
    let is_integer = |code: &TokenStream| {
        syn::parse2(code.clone()).is_ok_and(|code| type_of(&code, vars) == Some(Ty::Int))
    };
    match &call.callee {
        Callee::Operator(_) => false,
        Callee::Method { name, .. } if known::is_float_method(name) => false,
        Callee::Method { name, .. } if known::looks_up(&name.to_string()) => true,
        _ => call
            .plain_arguments()
            .is_some_and(|args| args.into_iter().any(is_integer)),
    }
}
