//! Finds a pattern by group testing, in a number of products that grows with the logarithm of the size.
//!
//! The columns are cut into ever smaller *blocks*, and each row lists those in which it may have an
//! entry. At each level the blocks are dealt at random into *groups*. A row that a group does not
//! reach has no entry in any of its blocks. So no entry is ever lost, and few false ones survive.

use super::products::{Groups, LANES, NO_GROUP, Products, nonzero};
use super::{Pattern, colouring, random};
use alloc::collections::VecDeque;
use alloc::{vec, vec::Vec};

/// Up to this many columns are tested one by one.
const FEW_COLUMNS: usize = 64;
const FIRST_BLOCKS: usize = 16;
/// A level cuts each block into `1 << CUT` parts.
const CUT: u32 = 2;
/// Groups for each entry of a row. A false block must have less than one surviving part on average.
const GROUPS_PER_ENTRY: usize = 8;
/// What a row costs if it is found alone, in products.
const COST_ALONE: usize = 32;
/// How many runs may go to telling the zeros of such a row from its gaps.
const RUNS_FOR_ZEROS: usize = 32;

pub fn pattern(matrix: &mut dyn Products) -> Pattern {
    let (rows, columns) = matrix.shape();
    if columns <= FEW_COLUMNS {
        let own: Vec<u32> = (0..columns as u32).collect();
        return groups_by_row(matrix, &own, columns);
    }
    let (candidates, is_alone) = narrow_down(matrix);
    let colours = colouring::of_columns(&candidates.transposed());
    let found = confirmed(
        &candidates,
        &groups_by_row(matrix, &colours.of, colours.count),
        &colours.of,
    );
    Pattern::from_fn(rows, columns, |row, indices| match is_alone[row] {
        true => indices.extend(row_alone(matrix, row)),
        false => indices.extend_from_slice(found.row(row)),
    })
}

/// A few more entries than there are, but for the rows that are better found alone.
fn narrow_down(matrix: &mut dyn Products) -> (Pattern, Vec<bool>) {
    let (rows, columns) = matrix.shape();
    // A block has `1 << shift` columns.
    let mut shift = columns.div_ceil(FIRST_BLOCKS).next_power_of_two().ilog2();
    let first: Vec<u32> = (0..columns)
        .map(|column| (column >> shift) as u32)
        .collect();
    let mut reached = groups_by_row(matrix, &first, columns.div_ceil(1 << shift));
    let (mut live, mut is_alone) = (reached.clone(), vec![false; rows]);
    while shift > 0 {
        let longest = longest_in_company(&reached, shift.div_ceil(CUT), matrix);
        for (row, is_alone) in is_alone.iter_mut().enumerate() {
            *is_alone |= reached.row(row).len() > longest;
        }
        let cut = CUT.min(shift);
        shift -= cut;
        let blocks = columns.div_ceil(1 << shift);
        let groups = blocks.min(GROUPS_PER_ENTRY * longest.max(1));
        let of_block = deal(blocks, groups, shift as usize);
        let of_column: Vec<u32> = (0..columns)
            .map(|column| of_block[column >> shift])
            .collect();
        reached = groups_by_row(matrix, &of_column, groups).with_rows(|row| !is_alone[row]);
        live = surviving(&reached, &of_block, |row| {
            let parts = live.row(row).iter();
            parts.flat_map(|&block| block << cut..blocks.min((block + 1) << cut))
        });
    }
    (live, is_alone)
}

/// The group of each block. The parts of one larger block fall into different groups.
fn deal(blocks: usize, groups: usize, round: usize) -> Vec<u32> {
    let group = |block: usize| match groups == blocks {
        true => block,
        false => {
            let hand = random::hash(block >> CUT, round + 1) % (groups >> CUT) as u64;
            ((hand as usize) << CUT) + block % (1 << CUT)
        }
    };
    (0..blocks).map(|block| group(block) as u32).collect()
}

/// The length above which a row costs more, in groups at all the levels to come, than it would alone.
fn longest_in_company(reached: &Pattern, levels: u32, matrix: &dyn Products) -> usize {
    let mut rows_of_length = vec![0_usize; reached.columns + 1];
    (0..reached.rows()).for_each(|row| rows_of_length[reached.row(row).len()] += 1);
    let lengths = (0..rows_of_length.len()).rev();
    let mut longer = 0;
    let mut choices = lengths
        .filter(|&length| rows_of_length[length] > 0 || length == 0)
        .map(|length| {
            // No level has more groups than blocks.
            let together = (GROUPS_PER_ENTRY * length * levels as usize).min(2 * matrix.shape().1);
            let cost = together.saturating_add(COST_ALONE.saturating_mul(longer));
            longer += rows_of_length[length];
            (cost, length)
        });
    let choice = if matrix.can_pull() {
        choices.min()
    } else {
        choices.next()
    };
    choice.map_or(0, |(_, length)| length)
}

/// The groups that reach each row.
fn groups_by_row(matrix: &mut dyn Products, of: &[u32], count: usize) -> Pattern {
    let rows = matrix.shape().0;
    let mut by_group =
        Groups::runs(of, count, matrix.width()).flat_map(|groups| matrix.reached(groups));
    Pattern::from_fn(count, rows, |_, indices| {
        indices.extend(by_group.next().into_iter().flatten())
    })
    .transposed()
}

fn confirmed(candidates: &Pattern, reached: &Pattern, group_of: &[u32]) -> Pattern {
    surviving(reached, group_of, |row| candidates.row(row).iter().copied())
}

/// Those of each row's candidates whose group reaches the row.
fn surviving<I: Iterator<Item = usize>>(
    reached: &Pattern,
    group_of: &[u32],
    candidates: impl Fn(usize) -> I,
) -> Pattern {
    let mut last_row = vec![usize::MAX; reached.columns];
    Pattern::from_fn(reached.rows(), group_of.len(), |row, indices| {
        for &group in reached.row(row) {
            last_row[group] = row;
        }
        candidates(row)
            .filter(|&candidate| last_row[group_of[candidate] as usize] == row)
            .for_each(|candidate| indices.push(candidate));
    })
}

/// One reverse sweep gives the entries that are not zero. The other columns are bisected for
/// entries that are, and those still in doubt at the end count as entries.
fn row_alone(matrix: &mut dyn Products, row: usize) -> Vec<usize> {
    let (rows, columns) = matrix.shape();
    let unit: Vec<f64> = (0..rows).map(|other| f64::from(other == row)).collect();
    let slopes = matrix.pull(&unit);
    let mut found = nonzero(&slopes);
    let zeros: Vec<usize> = (0..columns)
        .filter(|&column| slopes[column] == 0.0)
        .collect();
    let mut in_doubt: VecDeque<&[usize]> = zeros.chunks(columns).collect();
    for _ in 0..RUNS_FOR_ZEROS {
        let parts: Vec<&[usize]> = in_doubt
            .drain(..in_doubt.len().min(matrix.width()))
            .collect();
        if parts.is_empty() {
            break;
        }
        let mut of = vec![NO_GROUP; columns];
        for (group, part) in (0..).zip(&parts) {
            part.iter().for_each(|&column| of[column] = group);
        }
        let reached = matrix.reached(Groups {
            of: &of,
            first: 0,
            count: parts.len(),
        });
        for (part, rows) in parts.into_iter().zip(reached) {
            match part {
                _ if !rows.contains(&row) => {}
                [column] => found.push(*column),
                _ => in_doubt.extend(part.chunks(part.len().div_ceil(LANES))),
            }
        }
    }
    found.extend(in_doubt.into_iter().flatten());
    found.sort_unstable();
    found
}
