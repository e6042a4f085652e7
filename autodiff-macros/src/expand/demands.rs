//! Which of a function's bounds its body applies to differentiated values. Only those need derivatives.

use crate::ir::{Callee, Program, Stmt};
use crate::known::Fact;
use crate::neighbours;
use crate::signature::{OwnerKind, Signature};

/// Leaves the others out of the bounds that callers must meet.
pub fn drop_unused_bounds(signature: &mut Signature, program: Option<&Program>) {
    // Another impl's body may use them.
    if matches!(
        signature.owner.kind,
        OwnerKind::Trait | OwnerKind::TraitImpl
    ) {
        return;
    }
    let (mut applied, mut hands_on) = (Vec::new(), false);
    let mut note = |stmt: &Stmt| {
        let Stmt::Call(call) = stmt else { return };
        match &call.callee {
            Callee::Operator(name) => applied.push(name.to_string()),
            Callee::Closure(..) => {}
            Callee::Method { name, .. }
                if !neighbours::has_function(name)
                    && [Fact::OnlyReads, Fact::Mutates]
                        .iter()
                        .any(|it| it.holds_for(name)) => {}
            _ => hands_on = true,
        }
    };
    if let Some(program) = program {
        program.function.body.walk_with_closures(&mut note);
    }
    signature.applied = (!hands_on).then_some(applied);
}
