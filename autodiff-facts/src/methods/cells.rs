//! The methods of cells, locks, atomics, thread-locals and channels.

use super::row::{Row, rows};

pub const ROWS: &[Row] = rows! {
    set | with | with_borrow_mut: [Smuggles, WritesCell(1)];
    replace | send | get_or_init: [Smuggles];
    borrow_mut | lock | write: [Smuggles, WritesCell(0)];
    store: [Smuggles, WritesCell(2)];
    get | borrow | read: [ReadsCell(0)];
    load | with_borrow: [ReadsCell(1)];
    update: [WritesCell(1)];
};
