//! What a connected Tracy costs a step.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rubble::profiling::tracy;
use rubble::{Scene, Tier};

use crate::fall::Fall;
use crate::results::Row;
use crate::times::{Times, percentile};
use crate::{Bench, Outcome};

/// Tracy 0.15's greeting, and its query that ends a connection.
const HELLO: &[u8] = b"TracyPrf\x53\0\0\0";
const TERMINATE: [u8; 13] = [0; 13];
const SLICE_STEPS: usize = 30;
const SLICES: usize = 16;
const PASSES: usize = 7;

/// Gives the client a port that is free, so that the benchmark can meet no other program's.
///
/// # Safety
/// The process has one thread.
#[allow(unsafe_code)]
pub unsafe fn choose_port() -> Outcome<()> {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    // SAFETY: the caller's promise.
    unsafe { std::env::set_var("TRACY_PORT", port.to_string()) };
    Ok(())
}

/// Stands in for a Tracy on another core or machine: it takes the stream and drops it.
struct Listener(TcpStream, JoinHandle<()>);

fn wait_until(is_so: impl Fn() -> bool) -> Outcome<()> {
    let start = Instant::now();
    while !is_so() && start.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(is_so().then_some(()).ok_or("Tracy's client does not answer")?)
}

impl Listener {
    fn connect() -> Outcome<Self> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, std::env::var("TRACY_PORT")?.parse()?))?;
        stream.write_all(HELLO)?;
        let (mut reader, mut buffer) = (stream.try_clone()?, vec![0; 1 << 18]);
        let thread = std::thread::spawn(move || while reader.read(&mut buffer).is_ok_and(|bytes| bytes > 0) {});
        wait_until(tracy::is_connected).map(|()| Self(stream, thread))
    }

    fn leave(mut self) -> Outcome<()> {
        self.0.write_all(&TERMINATE)?;
        wait_until(|| !tracy::is_connected() && self.1.is_finished())
    }
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    if !tracy::start() {
        println!("Tracy's cost is left out: add --features rubble-runtime/tracy");
        return Ok(());
    }
    let scene = Scene::find("office-collapse")?;
    for (name, detail, passes, target) in [("connected", false, PASSES, Some(5.0)), ("with all detail", true, 3, None)]
    {
        tracy::show_allocations(detail);
        tracy::show_physx_zones(detail);
        let (mut ratios, mut simulated) = (Vec::new(), String::new());
        for pass in 0..passes {
            // Twins take turns, and change places, so that both meet the same machine.
            let mut twins = [bench.world(Tier::HIGH).build(&scene)?, bench.world(Tier::HIGH).build(&scene)?];
            let (mut times, mut falls) = ([Times::default(), Times::default()], [Fall::default(), Fall::default()]);
            for twin in (0..SLICES).flat_map(|slice| [(slice + pass) % 2, (slice + pass + 1) % 2]) {
                let listener = (twin == 1).then(Listener::connect).transpose()?;
                for _ in 0..SLICE_STEPS {
                    times[twin].measure(|| twins[twin].step())?;
                    falls[twin].note(&twins[twin]);
                }
                listener.into_iter().try_for_each(Listener::leave)?;
            }
            let ([alone_s, heard_s], report) = (times.map(|own| own.total_s()), twins[1].report());
            ratios.push(heard_s / alone_s);
            simulated = format!(
                "last {heard_s:.2} s against {alone_s:.2} s; {} members down, {} pieces, nine tenths fallen in {:.1} s",
                report.members.detached,
                report.ledger.live,
                falls[1].nine_tenths_s()[0]
            );
        }
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| 100.0 * (percentile(&ratios, share) - 1.0));
        let row = Row::new(format!("Tracy {name}: slower by"), median, "%").at_most(target);
        bench.note(row.detail(format!("{least:.1} to {most:.1}% in {passes} passes; {simulated}")));
    }
    Ok(())
}
