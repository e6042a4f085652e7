//! A constant gets a shadow when it is lent to a call as `&mut`, in case the callee writes a
//! differentiated value there. If that parameter turns out to be a constant one, the shadow stays zero.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;

use crate::ir::{Call, Callee, Program, Stmt, VarId};

/// Marks the variables that nothing writes but one parameter of one function.
pub fn mark_blank_shadows(program: &mut Program) {
    let has_items = program.has_inner_items;
    let mut declared = BTreeSet::new();
    // `None` stands for any write but a callee's.
    let mut writers: BTreeMap<VarId, BTreeSet<Option<(String, usize)>>> = BTreeMap::new();
    program.function.body.walk_with_closures(&mut |stmt| {
        let mut note = |var, writer| writers.entry(var).or_default().extend([writer]);
        match stmt {
            Stmt::Declare(var, _) => declared.extend([*var]),
            Stmt::Scalar(scalar) => note(scalar.result, None),
            Stmt::Call(call) => {
                note(call.result, None);
                for (position, arg) in call.args.iter().enumerate().filter(|(_, arg)| arg.written) {
                    let writer = identity(call, has_items).filter(|_| arg.plain().is_some());
                    if let Some(place) = &arg.shadow {
                        note(place.root, writer.map(|callee| (callee, position)));
                    }
                }
            }
            _ => stmt
                .accesses()
                .1
                .iter()
                .for_each(|place| note(place.root, None)),
        }
    });
    let mut environments = BTreeSet::new();
    program.function.body.walk_with_closures(&mut |stmt| {
        environments.extend(stmt.closures().filter_map(|closure| closure.environment));
    });
    for (var, writers) in writers {
        let has_one_writer = matches!(Vec::from_iter(writers)[..], [Some(_)]);
        program.vars[var].is_blank =
            has_one_writer && declared.contains(&var) && !environments.contains(&var);
    }
}

/// Equal for two calls only if they have one callee.
fn identity(call: &Call, has_items: bool) -> Option<String> {
    match &call.callee {
        _ if !call.certain => None,
        Callee::Function(path) if !has_items => Some(path.to_token_stream().to_string()),
        Callee::Function(_) | Callee::Associated(_) | Callee::Method { .. } => {
            Some(call.result.number().to_string())
        }
        Callee::Operator(_) | Callee::Closure(..) => None,
    }
}
