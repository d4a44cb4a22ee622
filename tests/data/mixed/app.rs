struct Mixer<T>(T);

trait Mix {
    fn mix(&mut self, rounds: u64) -> u64;
}

impl Mix for Mixer<(u64, &'static [u8; 2])> {
    #[inline(never)]
    fn mix(&mut self, rounds: u64) -> u64 {
        let by = self.0.1[0];
        (0..rounds).fold(self.0.0, |seed, i| {
            seed / (i | 1) + (seed << by) // closure
        })
    }
}

fn main() {
    let seed = std::env::args().count() as u64;
    let worker = std::thread::spawn(move || Mixer((seed, &[7, 9])).mix(20_000_000));
    println!("{}", worker.join().unwrap());
}
