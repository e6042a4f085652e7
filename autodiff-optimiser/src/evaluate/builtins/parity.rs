//! Each compiler defines std's methods for itself. Neither may learn one without a decision about the other.

use std::collections::BTreeSet;

use autodiff_facts::methods::{self, Receiver};

/// They depend on a `Vec`'s capacity or on std's own algorithm, give a `&mut` in an `Option`, or are ndarray's.
const GENERAL_ONLY: [&str; 9] = [
    "as_deref_mut",
    "as_mut",
    "as_slice_mut",
    "capacity",
    "first_chunk_mut",
    "last_chunk_mut",
    "select_nth_unstable_by",
    "split_first_chunk_mut",
    "split_last_chunk_mut",
];

/// The general path has these only for constants.
const FAST_ONLY: [&str; 6] = [
    "binary_search",
    "chunk_by",
    "get_or_insert_with",
    "is_none_or",
    "next_if",
    "resize_with",
];

/// Each method of `library.rs.in`, with its owner. Rayon's are left out.
fn in_library() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("library.rs.in").lines();
    lines
        .filter_map(|line| {
            line.strip_prefix("fn ")?
                .split(['(', '<'])
                .next()?
                .split_once('_')
        })
        .filter(|(_, name)| !name.starts_with('_') && !name.starts_with("par_") && *name != "items")
}

fn owners(receiver: Receiver) -> &'static [&'static str] {
    match receiver {
        Receiver::SureFloat => &["float"],
        Receiver::Sequence | Receiver::SureSequence => &["sequence"],
        Receiver::Optional | Receiver::SureOptional => &["Option", "Result", "bool"],
        Receiver::Item | Receiver::Items => &["iterator", "Indexed", "Pushed", "Cursor"],
    }
}

#[test]
fn the_library_has_what_the_general_path_has_a_template_for() {
    let is_missing = |&(name, receiver): &(&str, Option<Receiver>)| {
        receiver.is_some_and(|receiver| {
            !in_library().any(|(owner, own)| own == name && owners(receiver).contains(&owner))
        })
    };
    let missing = methods::all().filter(is_missing).map(|(name, _)| name);
    let missing = BTreeSet::from_iter(missing.filter(|name| !name.starts_with("__")));
    assert_eq!(missing, GENERAL_ONLY.into());
}

#[test]
fn the_general_path_has_a_row_for_what_the_library_has() {
    let receivers = [Receiver::Sequence, Receiver::Optional, Receiver::Items];
    let is_shared = |owner| receivers.iter().any(|&own| owners(own).contains(&owner));
    let missing = in_library()
        .filter(|&(owner, name)| is_shared(owner) && methods::all().all(|(own, _)| own != name));
    assert_eq!(
        BTreeSet::from_iter(missing.map(|(_, name)| name)),
        FAST_ONLY.into()
    );
}
