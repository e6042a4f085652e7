//! What methods do with text. A few functions and macros are here too, since text is followed by name alone.

use super::row::{Row, rows};

pub const ROWS: &[Row] = rows! {
    push | push_str | push_back | push_front | insert | insert_str | extend | append | write_str | write_fmt
        | write_all: [AppendsText];
    expect | ok_or | ok_or_else | map_err | unwrap_or_else | context | with_context: [ReportsFailure];
    len | count | is_empty | contains | starts_with | ends_with | rfind | position | any | all | eq
        | cmp: [MeasuresText];
    map | filter_map | flat_map | and_then: [HandsOnText];
    clone | to_owned | to_string | detach | format: [CopiesText];
    from | into: [ConvertsText];
    new | drop: [TakesText];
    trim | as_str: [GivesText];
};
