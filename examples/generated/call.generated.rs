fn __reverse(x: f64, y: f64, __call: Call) -> (f64, Pullback) {
    let __depth = Call::depth(&__call);

    // Forward sweep
    let (a, pullback_a) = square::__reverse(x, __depth.call());
    let (b, pullback_b) = square::__reverse(y, __depth.call());
    let sum = a + b;
    let result: f64 = sum.sqrt();
    let (slope_result,) = rules::sqrt(sum, result);

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f64, (d_x, d_y), _| {
            let mut d_a: f64 = 0.0;
            let mut d_b: f64 = 0.0;
            // 13: (a + b).sqrt()
            let d_sum = chain(d_result, slope_result);
            d_a += d_sum;
            d_b += d_sum;
            // 12: let b: f64 = square(y);
            pullback_b.back(d_b, (&mut *d_y,));
            // 11: let a: f64 = square(x);
            pullback_a.back(d_a, (&mut *d_x,));
        },
    );
    (result, __pullback)
}
