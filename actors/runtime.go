package actors

import (
	"log/slog"
	"runtime"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"proceed-mcp/state/fault"
)

// This is the only file that knows the actor library.

// address is where an actor gets its mail. Mail from one sender arrives in order.
type address interface{ tell(message any) }

// receiver is an actor: it handles one message at a time.
type receiver interface{ receive(self *cell, message any) }

// Every actor gets started first, and stopped last. A restart is stopped, then started on a new value.
type (
	started struct{}
	stopped struct{}
)

// policy is what a parent does about a child's panic. It runs as the parent, and may call
// restart later from any goroutine. Until then the child's mail waits.
type policy func(reason any, restart func())

// fatal is the policy for an actor that must not restart in place, since that could record two outcomes.
var fatal policy

// cell is a running actor's hold on the tree. Only tell is for other goroutines.
type cell struct {
	pid
	context  actor.Context
	receiver receiver
	policies map[string]policy
}

type system struct {
	actors *actor.ActorSystem
	crew   *crew
	fail   func(error)
}

type pid struct {
	system *system
	id     *actor.PID
}

func (p pid) tell(message any) { p.system.actors.Root.Send(p.id, message) }

// stop overtakes the mailbox: whatever waits there is dropped.
func (p pid) stop() { p.system.actors.Root.Stop(p.id) }

// spawnRoot starts a tree. A panic that no policy covers goes to fail.
func spawnRoot(root receiver, workers *crew, fail func(error)) pid {
	// The library would log the contents of messages.
	silent := actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
	// It paces that log with a goroutine, which should not outlive the tree.
	brief := actor.WithDeadLetterThrottleInterval(time.Millisecond)
	s := &system{actors: actor.NewActorSystem(silent, brief), crew: workers, fail: fail}
	guardian := actor.WithGuardian(&cell{pid: pid{system: s}})
	return pid{s, s.actors.Root.Spawn(s.props(func() receiver { return root }, guardian))}
}

func (s *system) props(produce func() receiver, options ...actor.PropsOption) *actor.Props {
	return actor.PropsFromProducer(func() actor.Actor { return &cell{pid: pid{system: s}, receiver: produce()} }, append(options, actor.WithDispatcher(s))...)
}

// Schedule implements actor.Dispatcher.
func (s *system) Schedule(work func()) { s.crew.do(work) }

// Throughput implements actor.Dispatcher. It is how many messages an actor handles before it yields.
func (s *system) Throughput() int { return 300 }

// spawn starts a child. produce runs again at each restart.
func (c *cell) spawn(produce func() receiver, onPanic policy) pid {
	child := c.context.Spawn(c.system.props(produce))
	if onPanic != nil {
		if c.policies == nil {
			c.policies = map[string]policy{}
		}
		c.policies[child.Id] = onPanic
	}
	return pid{c.system, child}
}

// Receive implements actor.Actor.
func (c *cell) Receive(context actor.Context) {
	switch message := context.Message().(type) {
	case *actor.Started:
		c.context, c.id = context, context.Self()
		c.receiver.receive(c, started{})
	case *actor.Stopping, *actor.Restarting:
		c.receiver.receive(c, stopped{})
	case *actor.Terminated:
		delete(c.policies, message.Who.Id)
	case *actor.Stopped:
	default:
		c.receiver.receive(c, message)
	}
}

// HandleFailure implements actor.SupervisorStrategy.
func (c *cell) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	if onPanic, ok := c.policies[child.Id]; ok {
		onPanic(reason, func() { supervisor.RestartChildren(child) })
		return
	}
	// Only the runtime's own errors are known to hold nobody's text.
	cause := "a panic"
	if err, ok := reason.(runtime.Error); ok {
		cause = err.Error()
	}
	c.system.fail(fault.New(fault.StorageFailure, "the broker stopped on an internal fault (%s); nothing recorded is lost, so start proceed-mcp serve again", cause))
}
