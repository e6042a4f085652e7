//! Expands `#[differentiate]`: the item stays as written, and gains hidden *siblings*, one per
//! mode, around the bodies that the compiler produces.

mod arithmetic;
mod associated;
pub mod attributes;
mod bounds;
mod demands;
pub mod entry;
mod errors;
pub mod function;
mod getter;
mod guards;
mod impls;
mod inherent;
pub mod members;
pub mod names;
pub mod nested;
mod objects;
mod operators;
mod outline;
pub mod ports;
mod receiver;
pub mod sibling;
mod survey;
mod traits;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Item};

use crate::checkpoint_marks;
use crate::library_path::library;
use crate::signature::Options;

use outline::Outline;

pub use attributes::allow_lints;
pub use errors::{Errors, read_signature};

pub fn differentiate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let (mut errors, (outline, item)) = (Errors::default(), outline::split(item));
    let library = library();
    let attribute = quote!(#[#library::differentiate(#arguments)]);
    let options = errors
        .check(Options::parse(arguments.clone()))
        .unwrap_or_default();
    let survey = match survey::survey(item.clone()) {
        Ok(survey) => survey,
        Err(error) => return [item, error.into_compile_error()].into_iter().collect(),
    };
    let has_marks = survey.has_attributes_inside && checkpoint_marks::are_in(item.clone());
    let visible = |parsed| {
        if survey.has_invisible_groups {
            crate::grouping::make_visible(parsed)
        } else {
            parsed
        }
    };
    let expanded = match syn::parse2(item.clone()).map(visible) {
        Ok(_) if options.skip => item,
        Ok(parsed)
            if survey.has_attributes_inside
                && let Some(copies) = crate::conditional::split(&parsed, &attribute) =>
        {
            return copies;
        }
        Ok(Item::Fn(function))
            if matches!(outline, Outline::NotAsked)
                && !survey.has_attributes_inside
                && !survey.has_invisible_groups
                && outline::may_help(&function.block)
                && let Some(signature) = function::free_signature(&function, &options)
                && let Some(request) = outline::request(&function, &signature, &arguments) =>
        {
            return request;
        }
        Ok(Item::Fn(function)) => function::expand(&function, &options, outline, &mut errors),
        Ok(Item::Impl(block)) => impls::expand(block, &options, &mut errors),
        Ok(Item::Trait(declaration)) => traits::expand(declaration, &options, &mut errors),
        Ok(other) => {
            errors.push(Error::new(Span::call_site(), misplaced(&other)));
            item
        }
        // rustc has a better message for a syntax error.
        Err(_) => item,
    };
    let expanded = if has_marks {
        checkpoint_marks::remove(expanded)
    } else {
        expanded
    };
    let errors = errors.into_tokens();
    quote!(#expanded #errors)
}

fn misplaced(item: &Item) -> &'static str {
    match item {
        Item::Struct(_) | Item::Enum(_) => "a type takes #[derive(Differentiable)] instead",
        Item::Verbatim(_) => "put #[differentiate] on the whole trait, not on one of its methods",
        _ => "#[differentiate] goes on a function, a method, an `impl` block or a trait",
    }
}
