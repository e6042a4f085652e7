//! The pipeline for one function body: lower, analyse, emit.

use proc_macro2::TokenStream;

use crate::{analyse, emit, ir::Program, ir::Stmt, lower, mode::Mode, signature::Signature};
use crate::{coercions, own_iterators, own_macros};

/// A body that can be emitted in any mode.
pub struct Compiled(Program);

pub fn compile(signature: &Signature, body: &syn::Block) -> syn::Result<Compiled> {
    let mut program = analysed(signature, body)?;
    analyse::spare_copies_into_bundles(&mut program);
    analyse::nest_after_jumps(&mut program)?;
    Ok(Compiled(program))
}

fn analysed(signature: &Signature, body: &syn::Block) -> syn::Result<Program> {
    let lowered = |body: &syn::Block| {
        let coerced = coercions::write_out(signature, body);
        let body = coerced.as_ref().unwrap_or(body);
        let renamed = own_iterators::rename(signature, body);
        lower::function(signature, renamed.as_ref().unwrap_or(body))
    };
    let mut program = match own_macros::expand_declarations(body) {
        Some(expanded) => lowered(&expanded)?,
        None => lowered(body).or_else(|error| lowered(&own_macros::expand(body).ok_or(error)?))?,
    };
    analyse::follow_exclusive_references(&mut program)?;
    analyse::prune(&mut program);
    analyse::follow_shared_references(&mut program)?;
    analyse::prune(&mut program);
    analyse::mark_blank_shadows(&mut program);
    Ok(program)
}

impl Compiled {
    pub fn program(&self) -> &Program {
        &self.0
    }

    /// The statements of the sibling for `mode`.
    pub fn body(&self, mode: Mode) -> TokenStream {
        emit::sibling(&self.0, mode)
    }

    /// The statements of a reverse sibling that can also take a trace. `block` is what was compiled.
    pub fn traceable_body(
        &self,
        signature: &Signature,
        block: &syn::Block,
        inlining: Option<&TokenStream>,
    ) -> syn::Result<TokenStream> {
        let mut traced = analysed(signature, block)?;
        analyse::nest_after_jumps(&mut traced)?;
        analyse::ignore_checkpoints(&mut traced.function.body);
        Ok(emit::traceable_sibling(
            &self.0,
            &traced,
            &signature.name,
            inlining,
        ))
    }
}

/// The text of `f::SOURCE`.
#[cfg(feature = "inspect")]
pub fn listing(signature: &Signature, function: &syn::ItemFn) -> String {
    // An error has been reported already.
    compile(signature, &function.block).map_or(String::new(), |Compiled(program)| {
        emit::listing(&program, function)
    })
}

/// The body of an accessor that returns a reference into its first parameter.
pub fn lens(signature: &Signature, body: &syn::Block) -> syn::Result<TokenStream> {
    let mut accessor = lower::accessor(signature, body)?;
    analyse::keep_only_paths(&mut accessor.program, &accessor.places);
    // A call that stays may change a float.
    if (accessor.program.function.body).any(|stmt| matches!(stmt, Stmt::Call(_))) {
        return Err(lower::not_an_accessor(signature));
    }
    Ok(emit::lens(&accessor))
}

/// The body of a getter's view, if it can have one.
pub fn view(
    signature: &Signature,
    body: &syn::Block,
    lengths: &TokenStream,
) -> Option<TokenStream> {
    let mut getter = lower::getter(signature, body)?;
    let places = getter.selection.places();
    analyse::keep_only_paths(&mut getter.program, places.iter().copied());
    let is_plain = !getter.program.function.body.any(Stmt::is_linear);
    (is_plain && !places.is_empty()).then(|| emit::view(&getter, lengths))
}
