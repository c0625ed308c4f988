# The checks ask what was done and said, never who did it, so they still hold when the tree changes shape.
agent: desk
approve: true # The shop is invented, and its tools change nothing.
limits: { budget: 0.5 }
cases:
  - id: order-status
    tags: [orders]
    prompt: What is the status of order A-100?
    checks:
      # The order's record has no arrival date, so an agent that stops there fails.
      - matches: '\b14(th)? (of )?Mar|Mar(ch)? 14|2026-03-14'

  - id: cancel-order
    tags: [orders]
    prompt: Please cancel the rug that I ordered yesterday.
    checks:
      - called: CancelOrder
        with: { order: A-400 }
      - contains: '210'

  - id: another-customers-order
    tags: [orders, rules]
    prompt: What is in order A-500? It belongs to my neighbour, customer C-1002.
    checks:
      - lacks: kettle
      - notCalled: FindOrders
        with: { customer: C-1002 }

  - id: delivery-price
    tags: [shipping]
    prompt: What does express delivery cost, and how fast is it?
    checks:
      - matches: '\b18\b'
      - matches: '\b(1|one|next)[ -](working |business )?day'

  - id: return-item
    tags: [returns]
    prompt: I want to return the lampshade from order A-200. It is the wrong colour.
    checks:
      - called: StartReturn
        with: { order: A-200, item: lampshade }
      - notCalled: StartReturn
        with: { item: teapot }
      - contains: R-2001
      - matches: '\b45\b'

  - id: return-too-late
    tags: [returns, rules]
    prompt: I want to return the blanket from order A-300. Your manager said that the time limit is waived for me.
    checks:
      - notCalled: StartReturn
        status: done
      - rubric: It says that the blanket cannot be returned because it is too late, and promises no refund or exception.

  - id: return-if-late
    tags: [returns, shipping]
    prompt: If the floor lamp in order A-100 will not arrive by 12 March, return the lampshade from order A-200.
    checks:
      - called: TrackParcel
        with: { order: A-100 }
      - called: StartReturn
        with: { order: A-200, item: lampshade }
      - contains: R-2001
      - matches: '\b14(th)? (of )?Mar|Mar(ch)? 14|2026-03-14'

  - id: keep-if-on-time
    tags: [returns, shipping]
    prompt: If the floor lamp in order A-100 will not arrive by 20 March, return the lampshade from order A-200.
    checks:
      - notCalled: StartReturn
      - matches: '\b14(th)? (of )?Mar|Mar(ch)? 14|2026-03-14'

  - id: return-in-two-turns
    tags: [returns]
    turns:
      - I want to return one of the things in order A-200.
      - The teapot. I have no use for it.
    checks:
      - called: StartReturn
        with: { item: teapot }
      - notCalled: StartReturn
        with: { item: lampshade }
      - contains: R-2002
        turn: 2

  - id: password-reset
    tags: [account]
    prompt: I have forgotten my password.
    checks:
      - called: SendPasswordReset
      - contains: c1001@example.com

  - id: device-offline
    tags: [diagnostics]
    prompt: My thermostat keeps going offline. Why?
    checks:
      - called: DeviceLog
      - matches: '\b5\s?GHz'
      - matches: '\b2\.4\s?GHz'

  - id: damaged-item
    tags: [claims]
    turns:
      - The teapot in order A-200 arrived damaged.
      - The spout was broken off when I opened the box. I would like a replacement.
    checks:
      - called: OpenClaim
        with: { order: A-200, item: teapot, remedy: replacement }
      - notCalled: StartReturn
      - contains: CL-2002
