// Prints the sum of i*i for i below argv[1], from threads, with a clock and a caught panic.
use std::{env, panic, thread, time};

fn main() {
    let count: u64 = env::args().nth(1).unwrap().parse().unwrap();
    let started = time::Instant::now();
    let workers: Vec<_> = (0..4)
        .map(|first| thread::spawn(move || (first..count).step_by(4).map(|i| i * i).collect()))
        .collect();
    let squares: Vec<Vec<u64>> = workers.into_iter().map(|one| one.join().unwrap()).collect();
    panic::set_hook(Box::new(|_| {}));
    let survived = panic::catch_unwind(|| squares[4].len()).is_err();
    let total: u64 = squares.iter().flatten().sum();
    println!("{} {}", total, survived && started.elapsed().as_nanos() > 0);
}
