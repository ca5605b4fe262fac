import ctypes as c

import hip

INTEGRATED, WARP_SIZE, ARCHITECTURE_NAME = 16, 87, 396

for device in range(hip.get("GetDeviceCount")):
    properties = c.create_string_buffer(4096)
    hip.call("GetDeviceProperties", properties, device)
    print(
        c.string_at(c.addressof(properties) + ARCHITECTURE_NAME).decode(),
        f"wave{hip.get('DeviceGetAttribute', WARP_SIZE, device)}",
        "integrated" if hip.get("DeviceGetAttribute", INTEGRATED, device) else "discrete",
    )
