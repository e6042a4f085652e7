//! The methods of floats: one row each, with its derivatives.

/// Calls `$table!` with the rows. The runtime makes a function of each, and has the helpers that they call.
///
/// A row is `name(floats; integer) -> result => one partial derivative for each float`, after any marks for the
/// compilers. `as Ratio` and `as Reciprocal` leave a division to the caller. `a.times(b)` is `a * b` with the zero rule.
///
/// The marks are those of `float_method::Mark`. A formula computes on numbers of a type `X`, whose methods are those of the
/// runtime's `Smooth`.
#[macro_export]
macro_rules! float_methods {
    ($table:ident) => { $table! {
        #[Instruction] recip(x) -> y as Ratio => Ratio(-y, x);
        #[Instruction] mul_add(x, a, b) -> _ => a, x, one();
        #[Instruction] midpoint(a, b) -> _ => constant(0.5), constant(0.5);
        rem_euclid(a, b) -> y => one(), -whole_quotient(a, b, y);
        div_euclid(a, b) -> _ => zero(), zero();

        #[HasLanes] sqrt(x) -> y => constant::<X>(0.5) / (y + zero()); // Adding zero turns `sqrt(-0.0)` positive.
        cbrt(x) -> y => constant::<X>(1.0 / 3.0) / y.times(y);
        hypot(a, b) -> y => cosine(a, y), cosine(b, y);
        #[Instruction] powi(x; n: i32) -> y as Ratio => if n < 0 { Ratio(y.times(constant(n.into())), x) } else { undivided(natural_power(x, n, y).0) };
        powf(x, p) -> y as Ratio => slope_of_power(x, p, y), undivided(y.times(x.ln()));

        #[HasLanes] exp(x) -> y => y;
        exp2(x) -> y => y.times(constant(LN_2));
        exp_m1(x) -> _ => x.exp();
        #[HasLanes] ln(x) -> _ as Reciprocal => Reciprocal(x);
        ln_1p(x) -> _ => (x + one()).recip();
        log2(x) -> _ as Ratio => Ratio(constant(1.0 / LN_2), x);
        log10(x) -> _ as Ratio => Ratio(constant(1.0 / LN_10), x);
        log(x, base) -> y as Ratio => Ratio(base.ln().recip(), x), Ratio(-y / base.ln(), base);

        #[HasLanes] sin(x) -> _ => x.cos();
        #[HasLanes] cos(x) -> _ => -x.sin();
        tan(x) -> y => y * y + one();
        asin(x) -> _ => off_pole(one_minus_square(x).sqrt());
        acos(x) -> _ => -off_pole(one_minus_square(x).sqrt());
        atan(x) -> _ as Ratio => over_one_plus_square(x);
        atan2(a, b) -> _ as Ratio => over_squared_norm(b, a), over_squared_norm(-a, b);
        #[Instruction] to_degrees(x) -> _ => constant(180.0 / PI);
        #[Instruction] to_radians(x) -> _ => constant(PI / 180.0);

        sinh(x) -> _ => x.cosh();
        cosh(x) -> _ => x.sinh();
        #[HasLanes] tanh(x) -> y => one_minus_square(y);
        asinh(x) -> _ => x.hypot(one()).recip();
        acosh(x) -> _ => off_pole((x - one()).sqrt().times((x + one()).sqrt()));
        atanh(x) -> _ => one_minus_square(x).recip();

        #[Instruction] #[PiecewiseLinear] abs(x) -> _ => sign(x);
        #[NotInlined] abs_sub(a, b) -> _ => step(a.value() > b.value()), -step::<X>(a.value() > b.value());
        #[Instruction] copysign(x, sign_of) -> y => sign(x) * sign(y), zero();
        #[Instruction] #[PiecewiseLinear] max(a, b) -> y => share(a, b, y), share(b, a, y);
        #[Instruction] #[PiecewiseLinear] min(a, b) -> y => share(a, b, y), share(b, a, y);
        #[Instruction] #[PiecewiseLinear] clamp(x, low, high) -> _ => step(below(low, x) & below(x, high)), step(!below(low, x)), step(below(low, x) & !below(x, high));

        #[Instruction] floor(x) -> _ => zero();
        #[Instruction] ceil(x) -> _ => zero();
        #[Instruction] round(x) -> _ => zero();
        #[Instruction] round_ties_even(x) -> _ => zero();
        #[Instruction] trunc(x) -> _ => zero();
        #[Instruction] signum(x) -> _ => zero();
        #[Instruction] fract(x) -> _ => one();
        #[NotInlined] next_up(x) -> _ => one();
        #[NotInlined] next_down(x) -> _ => one();

        #[Instruction] #[PiecewiseLinear] #[Activation] relu(x) -> _ => step(below(zero(), x));
        #[HasLanes] #[Activation] sigmoid(x) -> y => y * (one::<X>() - y);
        #[Activation] softplus(x) -> _ => logistic(x);
    }};
}
