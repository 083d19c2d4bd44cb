#pragma once

#include <string>

#include "reports/host.h"

// What the host runs on and in. Nothing here asks a metadata service.
namespace pmucheck {

/// The DMI strings that name a platform. None of them is unique to a machine.
struct FirmwareIdentity {
  std::string vendor;
  std::string product;
  std::string bios_version;
  bool has_azure_asset_tag = false;
};

FirmwareIdentity read_firmware_identity();

/// Fills in the cloud and instance type, and corrects the hypervisor: Arm has no CPUID to name one, and
/// VirtualBox borrows the signature of others.
void apply_firmware_identity(Host& host, const FirmwareIdentity& firmware);

/// "kubernetes", "docker", "podman", "lxc" and so on. Empty outside a container.
std::string container_runtime();

}  // namespace pmucheck
