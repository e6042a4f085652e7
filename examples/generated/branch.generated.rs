fn __reverse(guess: f64, target: f64, __call: Call) -> (f64, Pullback) {
    // Forward sweep
    let mut saved_product = 0.0;
    let mut slope_abs_error = Default::default();
    let mut took1 = false;
    let error = guess - target;
    let result: f64 = if error.abs() < 1.0 {
        took1 = true;
        let product = 0.5 * error;
        saved_product = product;
        product * error
    } else {
        let abs_error = error.abs();
        (slope_abs_error,) = rules::abs(error, abs_error);
        abs_error - 0.5
    };

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f64, (d_guess, _), _| {
            let mut d_error: f64 = 0.0;
            if took1 {
                // 8: 0.5 * error * error
                d_error += chain(d_result, saved_product);
                d_error += chain(d_result, error) * 0.5;
            } else {
                // 10: error.abs() - 0.5
                d_error += chain(d_result, slope_abs_error);
            }
            // 6: let error = guess - target;
            *d_guess += d_error;
        },
    );
    (result, __pullback)
}
