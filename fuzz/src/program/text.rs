//! One template gives both versions of a program: `«text»` is only in the annotated version,
//! `‹text›` only in the oracle's, where `f64` also becomes `Dual`.

pub const ATTRIBUTE: &str = "«#[differentiate]\n»";

/// The same, within a line.
pub const MARK: &str = "«#[differentiate] »";

/// A plain float in both versions.
pub const FLOAT: &str = "«f64»‹Float›";

pub fn annotated(template: &str, second_order: bool) -> String {
    let source = select(template, ['«', '»'], ['‹', '›']);
    if second_order {
        source.replace("#[differentiate]", "#[differentiate(second_order)]")
    } else {
        source
    }
}

pub fn oracle(template: &str) -> String {
    select(template, ['‹', '›'], ['«', '»']).replace("f64", "Dual")
}

fn select(template: &str, kept: [char; 2], dropped: [char; 2]) -> String {
    let visible = template.split(dropped).step_by(2);
    visible.flat_map(|part| part.split(kept)).collect()
}

pub fn literal(value: f64) -> String {
    lifted(&format!("{value:?}"))
}

/// Makes a scalar of a plain float.
pub fn lifted(float: &str) -> String {
    format!("‹Dual::constant(›{float}‹)›")
}

pub fn cast(integer: &str) -> String {
    format!("‹Dual::constant›({integer} as {FLOAT})")
}

pub fn compound(place: &str, operator: &str, value: &str) -> String {
    format!("‹update!(›{place}‹,› {operator} {value}‹)›")
}

/// Parenthesises an expression unless it can already be an operand or a receiver.
pub fn atom(expression: &str) -> String {
    let mut depth = 0;
    let has_operator = expression.chars().any(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && " *-".contains(c)
    });
    if has_operator {
        format!("({expression})")
    } else {
        expression.into()
    }
}

/// Indents the lines, and puts a blank line before each item.
pub fn lay_out(items: &[Vec<String>]) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for item in items {
        text.push('\n');
        for line in item {
            depth -= usize::from(line.starts_with('}'));
            text += &format!("{}{line}\n", "    ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
        }
    }
    text
}
