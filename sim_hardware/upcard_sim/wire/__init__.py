"""Cables between simulated devices and real drivers, in virtual time or in real time.

    cable = await bench.serial("spots", ModbusBus(...), baud=115200)
    settings = ModbusSettings(driver="modbus-io", **cable.settings, ...)

`bench` is a `virtual.VirtualPorts`, which the driver is then built on, or a `real.RealBench`, which
any process reaches through its own ports. `cable.DeviceBench` is what the two have in common.
"""
