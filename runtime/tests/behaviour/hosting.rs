//! A world among the game's threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rubble::{Body, Error, World, WorldBuilder};

use crate::support::*;

fn collapse(builder: WorldBuilder) -> u64 {
    let more = "charge = [{ center = [6, 1.5, 3], reach_m = 4 }]
        heap = [{ count = 150, piece_m = [0.3, 0.6], center = [3, 9, 3], size = [4, 2, 4] }]";
    let mut world = builder.build(&scene(&format!("{more}{OFFICE}"))).unwrap();
    hurry(&mut world, 2.0);
    world.state_hash()
}

#[test]
fn on_the_games_rayon_pool_a_world_ends_alike_even_if_that_is_busy_or_is_the_caller() {
    let pool = |threads| Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let (two, one, expected) = (pool(2), pool(1), collapse(one_thread()));
    assert_eq!(collapse(World::builder().threads(3).rayon_pool(two.clone())), expected);
    assert_eq!(collapse(World::builder().threads(2).global_rayon_pool()), expected);
    assert_eq!(one.install(|| collapse(World::builder().threads(2).rayon_pool(one.clone()))), expected);

    let (release, held) = std::sync::mpsc::channel::<()>();
    one.spawn(move || _ = held.recv());
    assert_eq!(collapse(World::builder().threads(2).rayon_pool(one.clone())), expected);
    drop(release);

    // Between steps the threads are the game's again.
    let mut world = World::builder().threads(3).rayon_pool(two.clone()).build(&scene(OFFICE)).unwrap();
    world.step().unwrap();
    assert_eq!(two.broadcast(|thread| thread.index()), [0, 1]);
}

#[test]
fn any_pool_of_the_games_can_lend_its_threads() {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    let lent = World::builder().threads(2).thread_pool(1, move |help| {
        count.fetch_add(1, Ordering::Relaxed);
        std::thread::spawn(help);
    });
    assert_eq!(collapse(lent), collapse(one_thread()));
    assert!(asked.load(Ordering::Relaxed) > 0);
    assert_eq!(World::builder().thread_pool(0, |_| unreachable!()).empty().unwrap().report().threads, 1);
}

#[test]
fn other_threads_queue_commands_that_run_in_order_before_the_next_step() {
    let mut world = Run::new("").0;
    let senders = [0.0, 10.0].map(|z| (z, world.sender()));
    let threads = senders.map(|(z, sender)| {
        std::thread::spawn(move || {
            let add = |x: u8| {
                sender.send(move |world| world.add_prop(&Body::cuboid([1.0; 3]).at([2.0 * f32::from(x), 0.5, z])))
            };
            (0..20).map(|x| add(x).unwrap()).collect::<Vec<_>>()
        })
    });
    let replies = threads.map(|thread| thread.join().unwrap());
    assert!(replies[0][0].try_take().is_none() && world.ledger().live == 0);
    world.step().unwrap();
    assert_eq!(world.added().count(), 40);
    assert!(replies.into_iter().all(|replies| replies.into_iter().map(|reply| reply.wait().unwrap()).is_sorted()));
}

#[test]
fn a_command_that_fails_panics_or_steps_harms_nothing() {
    let mut world = Run::new(TABLE).0;
    let sender = world.sender();
    let replies = [
        sender.send(|world| world.blast([0.0; 3], -1.0, 1.0)),
        sender.send(|_| panic!("the game's own fault")),
        sender.send(World::step),
    ];
    world.step().unwrap();
    let errors = replies.map(|reply| reply.unwrap().wait().unwrap_err().to_string());
    assert!(errors[0].contains("reach_m") && errors[1].contains("own fault") && errors[2].contains("cannot step"));
    assert_eq!((world.steps(), world.validate()), (1, Ok(())));
}

#[test]
fn a_full_queue_refuses_and_a_dropped_world_answers() {
    let world = Run::new("").0;
    let sender = world.sender();
    let mut replies: Vec<_> = std::iter::from_fn(|| sender.send(|_| Ok(())).ok()).collect();
    assert!(replies.len() == 16_384 && sender.send(|_| Ok(())).unwrap_err().to_string().contains("limit"));
    drop(world);
    assert!(matches!(replies[0].try_take(), Some(Err(Error::Stale(_)))));
    assert!(matches!(
        (replies.remove(1).wait(), sender.send(|_| Ok(()))),
        (Err(Error::Stale(_)), Err(Error::Stale(_)))
    ));
}

#[test]
fn a_world_can_move_to_another_thread_and_be_read_from_many() {
    let world = std::thread::spawn(|| Run::new(TABLE).0).join().unwrap();
    let top = || world.raycast([0.0, 9.0, 0.0], [0.0, -1.0, 0.0], 9.0, |_| true).unwrap().unwrap().point.y;
    std::thread::scope(|scope| {
        [scope.spawn(top), scope.spawn(top)].map(|top| assert_within(top.join().unwrap(), 3.25, 1e-4))
    });
}
