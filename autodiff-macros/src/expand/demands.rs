//! Which of a function's bounds its body applies to differentiated values. Only those need derivatives.

use syn::{Ident, TraitItem, Type, parse_quote};

use super::bounds;
use crate::ir::{Callee, Program, Stmt};
use crate::known::Fact;
use crate::neighbours;
use crate::signature::{Options, Owner, OwnerKind, Signature, types};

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

/// Finds the associated types of its type parameters that the body's differentiated calls may make or take.
pub fn note_associated_types(signature: &mut Signature, program: &Program) {
    let mut callees = Vec::new();
    program.function.body.walk_with_closures(&mut |stmt| {
        if let Stmt::Call(call) = stmt {
            callees.extend(call.callee.name().map(Ident::to_string));
        }
    });
    // In the impl of a trait, they can only be asked for on the block.
    let in_scope = match signature.owner.kind {
        OwnerKind::TraitImpl => crate::signature::implied::bounds(&[&signature.owner.generics]),
        _ => signature.bounds.clone(),
    };
    for bound in &in_scope {
        let Some(param) = types::ident(&bound.on) else {
            continue;
        };
        for (method, name, needs_static) in associated_carriers(&bound.by.ident) {
            let ty: Type = parse_quote!(#param::#name);
            // A second bound would hide what the user's own says of its shadow.
            let is_settled = in_scope.iter().any(|it| {
                types::ident(&it.on) == Some(param) && types::mentions(&it.by.arguments, &name)
                    || types::spelling(&it.on) == types::spelling(&ty)
                        && it.by.ident == "Differentiable"
            });
            if !is_settled && neighbours::may_reach(callees.clone(), &method) {
                signature.associated.push((ty, needs_static));
            }
        }
    }
}

/// Each method of an annotated trait with each associated type that carries a derivative in it.
fn associated_carriers(of: &Ident) -> Vec<(Ident, Ident, bool)> {
    let has_types =
        |it: &syn::ItemTrait| it.items.iter().any(|it| matches!(it, TraitItem::Type(_)));
    let Some(mut declaration) = neighbours::trait_named(of).filter(has_types) else {
        return Vec::new();
    };
    let attributes = declaration.attrs.len();
    let options = Options::default().for_method(&mut declaration.attrs);
    let Some(options) = options
        .ok()
        .filter(|_| declaration.attrs.len() < attributes)
    else {
        return Vec::new();
    };
    let owner = Owner {
        kind: OwnerKind::Trait,
        generics: declaration.generics,
        ..Owner::default()
    };
    let read = |item| {
        let TraitItem::Fn(mut method) = item else {
            return None;
        };
        let options = options.for_method(&mut method.attrs).ok()?;
        (Signature::new(&method.sig, &options, &owner).ok()).filter(|_| !options.skip)
    };
    let mut found = Vec::new();
    for method in declaration.items.into_iter().filter_map(read) {
        for (part, needs_static) in bounds::generic_carriers(&method) {
            if let Type::Path(ty) = &part
                && let [first, last] = Vec::from_iter(&ty.path.segments)[..]
                && first.ident == "Self"
                && last.arguments.is_none()
            {
                found.push((method.name.clone(), last.ident.clone(), needs_static));
            }
        }
    }
    found
}
