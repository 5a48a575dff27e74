// Package runtime runs actors: values that handle one message at a time, in a tree that supervises them.
// It is the only package that knows the actor library.
package runtime

import (
	"fmt"
	"log/slog"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"proceed-mcp/state/fault"
)

// Address is where an actor gets its mail. Mail from one sender arrives in order.
// A message is a value that nobody changes after sending it.
type Address interface{ Tell(message any) }

// Actor handles one message at a time, and never blocks.
type Actor interface{ Receive(self *Self, message any) }

type (
	// Started is every actor's first message.
	Started struct{}
	// Stopped is every actor's last message. A restart is Stopped, and then Started on a new value.
	Stopped struct{}
)

// Unknown is the panic for a message that an actor has no case for.
func Unknown(message any) error {
	return unknownMessage(fmt.Sprintf("an unknown message of type %T", message))
}

type unknownMessage string

func (u unknownMessage) Error() string { return string(u) }

// Policy is what a parent does about a child's panic. It runs as the parent, and may call
// restart later from any goroutine. Until then the child's mail waits.
type Policy func(reason any, restart func())

// Fatal is the policy that ends the process. It is for an actor whose restart could record two outcomes.
var Fatal Policy

// Self is a running actor's hold on the tree. Other goroutines may use only its PID.
type Self struct {
	PID
	context  actor.Context
	actor    Actor
	policies map[string]Policy
}

type system struct {
	actors  *actor.ActorSystem
	workers *workerPool
	fail    func(error)
}

// PID is the address of an actor in a tree.
type PID struct {
	system *system
	id     *actor.PID
}

// Tell implements Address.
func (p PID) Tell(message any) { p.system.actors.Root.Send(p.id, message) }

// Stop overtakes the mailbox: whatever waits there is dropped.
func (p PID) Stop() { p.system.actors.Root.Stop(p.id) }

// Go runs work that may block, off the actor.
func (p PID) Go(work func()) { p.system.workers.do(work) }

// SpawnRoot starts a tree. A panic that no policy covers goes to fail. Closing done releases the idle goroutines.
func SpawnRoot(root Actor, done <-chan struct{}, fail func(error)) PID {
	// The library would log the contents of messages.
	silent := actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
	// It paces that log with a goroutine, which should not outlive the tree.
	brief := actor.WithDeadLetterThrottleInterval(time.Millisecond)
	s := &system{actors: actor.NewActorSystem(silent, brief), workers: newWorkerPool(done), fail: fail}
	// The library keeps its actors in 1,024 buckets of 32 maps each. That is 7 MiB, and most of what each collection
	// of garbage has to mark. One bucket is plenty. The two entries that it has made so far are never looked up.
	registry := s.actors.ProcessRegistry.LocalPIDs
	registry.LocalPIDs = slices.Clone(registry.LocalPIDs[:1])
	guardian := actor.WithGuardian(&Self{PID: PID{system: s}})
	return PID{s, s.actors.Root.Spawn(s.props(func() Actor { return root }, guardian))}
}

func (s *system) props(produce func() Actor, options ...actor.PropsOption) *actor.Props {
	wrapped := func() actor.Actor { return &Self{PID: PID{system: s}, actor: produce()} }
	return actor.PropsFromProducer(wrapped, append(options, actor.WithDispatcher(s))...)
}

// Schedule implements actor.Dispatcher.
func (s *system) Schedule(work func()) { s.workers.do(work) }

// Throughput implements actor.Dispatcher. It is how many messages an actor handles before it yields.
func (s *system) Throughput() int { return 300 }

// Spawn starts a child. produce runs again at each restart.
func (s *Self) Spawn(produce func() Actor, onPanic Policy) PID {
	child := s.context.Spawn(s.system.props(produce))
	if onPanic != nil {
		if s.policies == nil {
			s.policies = map[string]Policy{}
		}
		s.policies[child.Id] = onPanic
	}
	return PID{s.system, child}
}

// Receive implements actor.Actor.
func (s *Self) Receive(context actor.Context) {
	switch message := context.Message().(type) {
	case *actor.Started:
		s.context, s.id = context, context.Self()
		s.actor.Receive(s, Started{})
	case *actor.Stopping, *actor.Restarting:
		s.actor.Receive(s, Stopped{})
	case *actor.Terminated:
		delete(s.policies, message.Who.Id)
	case *actor.Stopped:
	default:
		s.actor.Receive(s, message)
	}
}

// HandleFailure implements actor.SupervisorStrategy.
func (s *Self) HandleFailure(
	_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any,
) {
	_, isBug := reason.(unknownMessage)
	if onPanic, ok := s.policies[child.Id]; ok && !isBug {
		onPanic(reason, func() { supervisor.RestartChildren(child) })
		return
	}
	// Only these errors are known to hold nobody's text.
	cause := "a panic"
	if _, fromGo := reason.(goruntime.Error); fromGo || isBug {
		cause = fmt.Sprint(reason)
	}
	s.system.fail(fault.New(fault.StorageFailure, "the broker stopped on an internal fault (%s); "+
		"nothing recorded is lost, so start proceed-mcp serve again", cause))
}
