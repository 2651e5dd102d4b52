package notify

import (
	"cmp"
	"context"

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

// outcome is the result of one task, with the live event to send for it, if there is one.
type outcome = postgres.Outcome[*social.NotificationEvent]

func newUpdateBatcher(store *postgres.Store) *postgres.Batcher[task, *social.NotificationEvent] {
	return postgres.NewBatcher(store, postgres.BatchedWrite[task, *social.NotificationEvent]{
		Apply:  update,
		Target: func(t task) social.ID { return t.Activity.Subject.ID },
		Key:    func(t task) any { return t.Activity },
	})
}

// Handle is the job for some activities or their undoing. It makes the notifications agree with how each
// activity stands now, so jobs may run late, twice or out of order. An activity that waits or fails does
// not keep the others from being done.
func (s *Service) Handle(ctx context.Context, job postgres.NotifyArgs) error {
	activities, err := s.toEachAdmin(ctx, job.Activities)
	if err != nil {
		return err
	}
	each := collect.Map(activities, func(activity social.Activity) task { return task{Activity: activity, ByService: job.ByService} })
	bySubject := map[social.Ref][]*postgres.Pending[task, *social.NotificationEvent]{}
	for i, pending := range s.updates.Submit(ctx, each...) {
		subject := activities[i].Subject
		bySubject[subject] = append(bySubject[subject], pending)
	}
	var group errgroup.Group
	for _, all := range bySubject { // One goroutine for each subject, so that a locked subject ties up only one connection.
		group.Go(func() (failure error) {
			for _, pending := range all {
				switch event, err := pending.Wait(); {
				case err == nil && event != nil:
					s.announce(ctx, social.LiveEvent{Notifications: []social.NotificationEvent{*event}})
				case err != nil && social.CodeOf(err) != social.CodeNotFound:
					failure = cmp.Or(failure, err)
				}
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
func update(tx *postgres.Tx, tasks []task) ([]outcome, error) {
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
	announced := map[social.ID]bool{}
	news := map[bool][]postgres.Notified{} // by whether a service caused them
	for n, id := range ids {
		activity, i := done[n].Activity, places[n]
		if states[activity].Redone {
			continue
		}
		if !announced[id] {
			announced[id], outcomes[i].Value = true, &social.NotificationEvent{ID: id, Recipient: activity.Recipient}
		}
		news[tasks[i].ByService] = append(news[tasks[i].ByService], postgres.Notified{Activity: activity, Notification: id})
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
