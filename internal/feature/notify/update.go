package notify

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// task is one activity of a job.
type task struct {
	Activity  social.Activity
	ByService bool
}

type (
	outcome = postgres.Outcome[struct{}]
	batcher = postgres.Batcher[task, struct{}]
	pending = postgres.Pending[task, struct{}]
)

const (
	// A job with this many activities is large. It fills transactions without the help of others.
	largeJob = 100
	// gatheredBatch is the size of a full batch of small jobs. It has room for all that gathers during a pause.
	gatheredBatch = 256
)

// makeBatchers makes one batcher for all small jobs, and several for the large ones.
func (s *Service) makeBatchers() {
	write := postgres.BatchedWrite[task, struct{}]{
		Apply:  s.update,
		Target: func(t task) social.ID { return t.Activity.Subject.ID },
		Key:    func(t task) any { return t.Activity },
	}
	for i := range s.large {
		s.large[i] = postgres.NewBatcher(s.store, write)
	}
	write.Pause, write.FullBatch = s.letCrowdGather, gatheredBatch
	s.small = postgres.NewBatcher(s.store, write)
}

// letCrowdGather pauses after a batch that shows a crowd at work. The next batch is then fuller, and shares the
// fixed cost of its statements among more activities. It does not pause while many jobs are running, because they
// would keep the workers from fan-outs meanwhile.
func (s *Service) letCrowdGather(acts int) {
	const crowd, manyJobs, pause = 16, 12, 50 * time.Millisecond
	if acts >= crowd && s.running.Load() < manyJobs {
		time.Sleep(pause)
	}
}

// divide returns the tasks of a job for each batcher. A batcher runs one transaction at a time. A backend's large jobs
// are divided among batchers of their own, so that they use more than one core and leave the small jobs theirs.
func (s *Service) divide(activities []social.Activity, byService bool) map[*batcher][]task {
	tasks := map[*batcher][]task{}
	for _, activity := range activities {
		b := s.small
		if len(activities) >= largeJob {
			b = s.large[int(activity.Subject.ID)%len(s.large)]
		}
		tasks[b] = append(tasks[b], task{Activity: activity, ByService: byService})
	}
	return tasks
}

// Handle is the job for some activities or their undoing. It makes the notifications agree with how each
// activity stands now, so jobs may run late, twice or out of order. An activity that waits or fails does
// not keep the others from being done.
func (s *Service) Handle(ctx context.Context, job postgres.NotifyArgs) error {
	s.running.Add(1)
	defer s.running.Add(-1)
	activities, err := s.toEachAdmin(ctx, job.Activities)
	if err != nil {
		return err
	}
	bySubject := map[social.Ref][]*pending{}
	for b, tasks := range s.divide(activities, job.ByService) {
		all, done := b.Submit(ctx, tasks...)
		defer done()
		for i, p := range all {
			subject := tasks[i].Activity.Subject
			bySubject[subject] = append(bySubject[subject], p)
		}
	}
	var group errgroup.Group
	for _, all := range bySubject { // One goroutine for each subject, so that a locked subject ties up only one connection.
		group.Go(func() (failure error) {
			for _, p := range all {
				_, err := p.Wait()
				failure = cmp.Or(failure, social.IgnoreNotFound(err))
			}
			return failure
		})
	}
	return group.Wait()
}

// toEachAdmin replaces each activity that is for a group by one for each admin whom it concerns.
func (s *Service) toEachAdmin(ctx context.Context, activities []social.Activity) (addressed []social.Activity, err error) {
	admins := map[social.ID][]social.ID{}
	for _, activity := range activities {
		group := activity.Subject
		if group.Kind != social.KindGroup || activity.Recipient != 0 {
			addressed = append(addressed, activity)
			continue
		}
		if _, known := admins[group.ID]; !known {
			if admins[group.ID], err = s.store.RequestRecipients(ctx, group.ID); err != nil {
				return nil, err
			}
		}
		for _, activity.Recipient = range admins[group.ID] {
			addressed = append(addressed, activity)
		}
	}
	return addressed, nil
}

// update adds activities to notifications, and removes those that were undone. The outcome is NOT_FOUND for
// an activity whose subject, comment or users are gone.
func (s *Service) update(tx *postgres.Tx, tasks []task) ([]outcome, error) {
	outcomes := make([]outcome, len(tasks))
	activities, locked, err := lock(tx, tasks)
	if err != nil {
		return nil, err
	}
	states, err := tx.ActivityStates(locked)
	if err != nil {
		return nil, err
	}
	var done []postgres.DoneActivity
	var places []int // the index in tasks of each of done
	var undone []social.Activity
	for i, activity := range activities {
		switch state, found := states[activity]; {
		case activity.Recipient == activity.Actor:
		case !found:
			outcomes[i].Err = social.NotFound(activity.Subject.Kind)
		case state.DoneAt == nil:
			undone = append(undone, activity)
		case !activity.Undo && state.Seen && !state.Muted && !state.Told:
			done, places = append(done, postgres.DoneActivity{Activity: activity, At: *state.DoneAt}), append(places, i)
		}
	}
	ids, err := tx.AddActivities(done)
	if err != nil {
		return nil, err
	}
	if err := tx.RemoveActivities(undone); err != nil {
		return nil, err
	}
	var live []social.NotificationEvent
	announced := map[social.ID]bool{}
	news := map[bool][]postgres.Notified{} // by whether a service caused them
	for n, id := range ids {
		activity, i := done[n].Activity, places[n]
		if states[activity].Redone {
			continue
		}
		if !announced[id] {
			announced[id], live = true, append(live, social.NotificationEvent{ID: id, Recipient: activity.Recipient})
		}
		news[tasks[i].ByService] = append(news[tasks[i].ByService], postgres.Notified{Activity: activity, Notification: id})
	}
	if len(live) > 0 {
		tx.OnCommit(func(ctx context.Context) { s.announce(ctx, live) })
	}
	for byService, notified := range news {
		if err := tx.RecordNotified(byService, notified); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// lock returns each task's activity with its recipient filled in, or with zero if its posts are gone. It also
// returns the activities that it has locked. Nobody is told of their own activity, so that needs no lock.
func lock(tx *postgres.Tx, tasks []task) (activities, locked []social.Activity, err error) {
	activities = collect.Map(tasks, func(t task) social.Activity { return t.Activity })
	owners, err := tx.LockSubjects(activities)
	if err != nil {
		return nil, nil, err
	}
	var wanted []social.Activity
	for i, owner := range owners {
		activity := &activities[i]
		if owner == 0 {
			activity.Recipient = 0
		} else if activity.Recipient = cmp.Or(activity.Recipient, owner); activity.Recipient != activity.Actor {
			wanted = append(wanted, *activity)
		}
	}
	locked, err = tx.LockNotifications(wanted)
	return activities, locked, err
}
