//! Each pass alone, as text in and text out.

use super::*;
use crate::ir::parse::{assert_becomes, parse};

#[test]
fn a_jump_out_of_a_loop_becomes_a_flag() {
    assert_becomes(
        jumps::remove,
        "x: f64 input #0[]
        label 0 {
            loop i 9 {
                last: bool = Equal i 4
                if last {
                    leave 0
                }
                a: f64 = Read x i
            }
        }
        result 0:f64",
        "m0: bool cell
        m1: bool cell
        m2: f64 input #0[]
        declare m0
        declare m1
        loop v0 9 until m1 {
            v1: bool = Equal v0 4
            if v1 {
                set m0 <- true
                v2: bool = Read m0
                v3: bool = Or false v2
                if v3 {
                }
            } else {
                v4: f64 = Read m2 v0
            }
            v5: bool = Read m0
            v6: bool = Or false v5
            if v6 {
            }
            v7: bool = Read m0
            v8: bool = Or false v7
            set m1 <- v8
        }
        v9: bool = Read m0
        v10: bool = Or false v9
        if v10 {
        }
        result 0:f64",
    );
}

#[test]
fn checks_and_invariants_leave_a_loop() {
    assert_becomes(
        |program| clean(program, Branches::Keep),
        "x: f64 input #0[]
        sum: f64 cell
        n: usize = Length x
        declare sum
        loop i 9 {
            inside: bool = Less i n
            require inside
            first: f64 = Read x 0
            own: f64 = Read x i
            term: f64 = Multiply first own
            old: f64 = Read sum
            new: f64 = Add old term
            set sum <- new
        }
        total: f64 = Read sum
        result total",
        "m0: f64 input #0[]
        m1: f64 cell
        v0: usize = Length m0
        declare m1
        v1: bool = Less 0 v0
        v2: bool = Less 8 v0
        require v1
        require v2
        v3: f64 = Read m0? 0
        loop v4 9 {
            v5: f64 = Read m0 v4
            v6: f64 = Multiply v3 v5
            add m1 <- v6
        }
        v7: f64 = Read m1
        result v7",
    );
}

#[test]
fn a_short_branch_becomes_a_selection() {
    assert_becomes(
        |program| clean(program, Branches::Flatten),
        "x: f64 input #0
        y: f64 cell
        a: f64 = Read x
        declare y
        set y <- a
        negative: bool = Less a `0`:f64
        if negative {
            b: f64 = Negate a
            set y <- b
        }
        c: f64 = Read y
        result c",
        "m0: f64 input #0
        v0: f64 = Read m0
        v1: bool = Less v0 `0`:f64
        v2: f64 = Negate v0
        v3: f64 = Select v1 v2 v0
        result v3",
    );
}

#[test]
fn pruning_keeps_checks_and_drops_the_rest() {
    assert_becomes(
        prune::prune,
        "x: f64 input #0
        unread: f64 cell
        a: f64 = Read x
        b: f64 = Negate a
        declare unread
        set unread <- b
        positive: bool = Less `0`:f64 a
        require positive
        result a",
        "m0: f64 input #0
        v0: f64 = Read m0
        v1: bool = Less `0`:f64 v0
        require v1
        result v0",
    );
}

#[test]
fn a_cell_that_holds_one_index_is_not_read() {
    assert_becomes(
        constants::replace_cells,
        "x: f64 input #0[]
        length: usize cell
        n: usize = Length x
        declare length
        set length <- n
        loop i 9 {
            same: usize = Read length
            set length <- same
        }
        result 0:f64",
        "m0: f64 input #0[]
        m1: usize cell
        v0: usize = Length m0
        declare m1
        set m1 <- v0
        loop v1 9 {
            v2: usize = Copy v0
            set m1 <- v2
        }
        result 0:f64",
    );
}

#[test]
fn an_element_that_a_loop_only_adds_to_is_summed_in_a_cell() {
    assert_becomes(
        loops::free_variables,
        "x: f64 input #0[]
        sums: f64 array
        grow sums 2
        loop i 9 {
            a: f64 = Read x i
            add sums 1 <- a
        }
        result 0:f64",
        "m0: f64 array
        m1: f64 cell
        m2: f64 input #0[]
        grow m0 2
        declare m1
        loop v0 9 {
            v1: f64 = Read m2 v0
            add m1 <- v1
        }
        v2: f64 = Read m1
        add m0? 1 <- v2
        result 0:f64",
    );
}

const REFILLED: &str = "buffer: f64 array
    grow buffer 4
    loop i 9 {
        loop j 4 {
            set buffer j <- 1:f64
        }
        a: f64 = Read buffer 2
    }
    result 0:f64";

#[test]
fn a_buffer_that_each_turn_refills_becomes_private() {
    assert_becomes(
        scratch::privatise,
        REFILLED,
        "m0: f64 array
        grow m0 4
        v0: usize = Length m0
        v1: bool = LessOrEqual v0 4
        require v1
        loop v2 9 {
            declare m0
            grow m0 v0
            loop v3 4 {
                set m0 v3 <- 1:f64
            }
            v4: f64 = Read m0 2
        }
        result 0:f64",
    );
}

#[test]
fn a_buffer_that_also_grows_stays_shared() {
    let growing = REFILLED.replace("a: f64", "grow buffer i\n a: f64");
    assert_becomes(scratch::privatise, &growing, &parse(&growing).to_string());
}

const SQUARES: &str = "x: f64 array
    squares: f64 array
    sum: f64 cell
    declare sum
    grow squares 9
    loop i 9 {
        a: f64 = Read x i
        b: f64 = Multiply a a
        set squares i <- b
    }
    loop j 9 {
        c: f64 = Read squares j
        add sum <- c
    }
    d: f64 = Read sum
    result d";

#[test]
fn an_element_that_is_read_once_is_computed_there() {
    assert_becomes(
        |program| {
            clean(program, Branches::Keep);
            temporaries::substitute(program);
            clean(program, Branches::Keep);
        },
        SQUARES,
        "m0: f64 cell
        m1: f64 array
        declare m0
        loop v0 9 {
            v1: f64 = Read m1 v0
            v2: f64 = Multiply v1 v1
            add m0 <- v2
        }
        v3: f64 = Read m0
        result v3",
    );
}

#[test]
fn an_array_stays_if_it_is_read_again_or_its_source_changes() {
    let goes = |addition| {
        let mut program = parse(&SQUARES.replace("add sum", &format!("{addition} add sum")));
        clean(&mut program, Branches::Keep);
        temporaries::substitute(&mut program)
    };
    assert!(goes(""));
    assert!(!goes("e: f64 = Read squares 0\n add sum <- e\n"));
    assert!(!goes("set x j <- c\n"));
}

#[test]
fn threads_may_add_to_a_sum_and_not_set_an_element() {
    let verdict = |write| {
        threads_share_only_sums(&parse(&format!(
            "sum: f64 cell\n row: f64 array\n declare sum\n loop i 9 parallel {{\n {write}\n }}\n result 0:f64"
        )))
    };
    assert!(verdict("add sum <- 1:f64"));
    assert!(!verdict("set sum <- 1:f64"));
    assert!(!verdict("set row i <- 1:f64"));
}

#[test]
fn a_factor_of_all_lanes_leaves_their_sum_unless_it_is_the_users() {
    assert_becomes(
        |program| clean(program, Branches::Keep),
        "x: f64 input #0[]
        lanes: f64x4 = Read x 0
        factor: f64 = Read x 4
        same: f64x4 = Splat factor
        chained: f64x4 = Chain same lanes
        twice: f64x4 = Add chained chained
        product: f64x4 = Multiply same lanes
        a: f64 = Total twice
        b: f64 = Total product
        both: f64 = Add a b
        result both",
        "m0: f64 input #0[]
        v0: f64x4 = Read m0 0
        v1: f64 = Read m0 4
        v2: f64x4 = Splat v1
        v3: f64x4 = Multiply v2 v0
        v4: f64 = Total v0
        v5: f64 = Chain v4 v1
        v6: f64 = Add v5 v5
        v7: f64 = Total v3
        v8: f64 = Add v6 v7
        result v8",
    );
}
