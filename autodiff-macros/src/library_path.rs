//! The path by which generated code names the `differentiate` crate, which a manifest may rename.

use std::path::Path;
use std::sync::OnceLock;
use std::{env, fs};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

const PACKAGE: &str = "differentiate";

pub fn library() -> TokenStream {
    static NAME: OnceLock<String> = OnceLock::new();
    let name = NAME.get_or_init(|| {
        let arguments = compiler_arguments();
        local_name(&arguments).unwrap_or(PACKAGE).to_owned()
    });
    let name = Ident::new(name, Span::call_site());
    quote!(::#name)
}

/// The runtime, as generated code names it.
pub fn runtime() -> TokenStream {
    let library = library();
    quote!(#library::__private)
}

/// A macro runs inside the compiler. Its command line has the answer under any build tool, and
/// costs users less to read than their manifests would.
pub fn compiler_arguments() -> Vec<String> {
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(listed)) => listed.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    env::args_os()
        .filter_map(|argument| argument.into_string().ok())
        .flat_map(expand)
        .collect()
}

/// The `name` of `--extern name=../libdifferentiate-hash.rlib`, preferring the package's own.
fn local_name(arguments: &[String]) -> Option<&str> {
    fn is_library(file: &str) -> Option<bool> {
        let stem = Path::new(file).file_stem()?.to_str()?;
        Some(stem.strip_prefix("lib")?.split('-').next()? == PACKAGE)
    }
    let externs = arguments.windows(2).filter_map(|pair| match &*pair[0] {
        "--extern" => Some(&*pair[1]),
        _ => pair[1].strip_prefix("--extern="),
    });
    externs
        .filter_map(|given| given.split_once('='))
        .filter(|(_, file)| is_library(file) == Some(true))
        .filter_map(|(name, _)| name.rsplit(':').next())
        .min_by_key(|name| *name != PACKAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_in(line: &str) -> Option<String> {
        let arguments: Vec<String> = line.split(' ').map(str::to_owned).collect();
        local_name(&arguments).map(str::to_owned)
    }

    #[test]
    fn finds_the_name_that_the_library_is_linked_under() {
        let renamed = "rustc --extern a=d/libdifferentiate_more-1.rlib --extern priv:ad=d/libdifferentiate-2.rmeta";
        assert_eq!(name_in(renamed).as_deref(), Some("ad"));
        let both = "rustc --extern=old=libdifferentiate-1.rlib --extern=differentiate=libdifferentiate-2.rlib";
        assert_eq!(name_in(both).as_deref(), Some("differentiate"));
        assert_eq!(name_in("rustc --extern proc_macro"), None);
    }
}
