//! A stand-in for `#[differentiate]` that adds `second_order` to its arguments.

use proc_macro::{Delimiter, Group, TokenStream};

/// Expands to `#[::differentiate::differentiate(second_order, ..)]` on the untouched item.
#[proc_macro_attribute]
pub fn differentiate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut all_arguments = tokens("second_order");
    if !arguments.is_empty() {
        all_arguments.extend([tokens(","), arguments]);
    }
    let mut attribute = tokens("::differentiate::differentiate");
    attribute.extend([Group::new(Delimiter::Parenthesis, all_arguments)]);

    let mut output = tokens("#");
    output.extend([Group::new(Delimiter::Bracket, attribute)]);
    output.extend(item);
    output
}

fn tokens(source: &str) -> TokenStream {
    source.parse().expect("the source is made of valid tokens")
}
